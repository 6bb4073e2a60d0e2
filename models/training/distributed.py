"""Training in several processes.

Threads cannot do this, as much of a step is Python that composes and augments the images.
"""

from __future__ import annotations

import multiprocessing
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from os import getpid
from typing import Generic, NamedTuple, TypeVar

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from crosscheck.messages import GaijiError, Message, Remedy


class _Helper(NamedTuple):
    process: BaseProcess
    pipe: Connection
    gradients: list[Tensor]


class Team:
    """Processes on the CPU that each take a batch of every step, and average their gradients.

    This process is member 0. The others are forks of it, and share the network's parameters.
    """

    def __init__(self, network: nn.Module, loss: Callable[[int, int], Tensor], size: int) -> None:
        """`loss` is given the step and the member's number."""
        self._parameters, self._loss = list(network.parameters()), loss
        self.helper_seconds = 0.0
        """The processor time of all members but this one."""
        self._helpers: list[_Helper] = []
        for member in range(1, size):
            near, far = multiprocessing.Pipe()
            gradients = _shared_like([p.share_memory_() for p in self._parameters])
            process = multiprocessing.get_context("fork").Process(
                target=self._help, args=(member, far, gradients)
            )
            self._helpers.append(_Helper(process, near, gradients))
            process.start()
            far.close()

    def learn(self, step: int) -> float:
        """Leave the members' mean gradient in the parameters, and return their mean loss."""
        try:
            for helper in self._helpers:
                helper.pipe.send(step)
            first = self._backward(step, 0)
            replies: list[tuple[float, float]] = [helper.pipe.recv() for helper in self._helpers]
        except (EOFError, ConnectionError):
            remedy = Remedy("run the command again to resume")
            raise GaijiError(Message("a training process died", remedy)) from None
        for member, helper in enumerate(self._helpers, 1):
            for parameter, gradient in zip(self._parameters, helper.gradients, strict=True):
                if parameter.grad is not None:
                    parameter.grad.lerp_(gradient, 1 / (member + 1))
        self.helper_seconds = sum(seconds for _, seconds in replies)
        return (first + sum(loss for loss, _ in replies)) / (1 + len(replies))

    def close(self) -> None:
        for helper in self._helpers:
            helper.pipe.close()
            helper.process.join()

    def _backward(self, step: int, member: int) -> float:
        loss = self._loss(step, member)
        loss.backward()
        return loss.item()

    def _help(self, member: int, pipe: Connection, gradients: list[Tensor]) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        torch.set_num_threads(1)  # OpenMP's threads do not survive a fork.
        for helper in self._helpers:  # So that the pipes close with member 0, however it ends.
            helper.pipe.close()
        for parameter, gradient in zip(self._parameters, gradients, strict=True):
            parameter.grad = gradient
        with suppress(EOFError, ConnectionError):
            while True:
                step = pipe.recv()
                for gradient in gradients:
                    gradient.zero_()
                pipe.send((self._backward(step, member), time.process_time()))


def _shared_like(tensors: list[Tensor]) -> list[Tensor]:
    """In one block, since each block of shared memory holds a file open."""
    sizes = [tensor.numel() for tensor in tensors]
    pieces = torch.zeros(sum(sizes)).share_memory_().split(sizes)
    return [piece.as_strided(t.shape, t.stride()) for piece, t in zip(pieces, tensors, strict=True)]


T = TypeVar("T")


class Feed(Generic[T]):
    """Stands in for a `Team` on a GPU. The forks only draw batches, which one core does too slowly."""

    def __init__(
        self, draw: Callable[[int], T], loss: Callable[[int, T], Tensor], steps: range, size: int
    ) -> None:
        """`draw` and `loss` are given the step, and `learn` must be called for `steps` in order."""
        self._loss = loss
        self._batches = forked(lambda n: (draw(n), getpid(), time.process_time()), steps, size)
        self._seconds: dict[int, float] = {}

    @property
    def helper_seconds(self) -> float:
        return sum(self._seconds.values())

    def learn(self, step: int) -> float:
        batch, helper, seconds = next(self._batches)
        self._seconds[helper] = seconds
        loss = self._loss(step, batch)
        loss.backward()
        return loss.item()

    def close(self) -> None:
        del self._batches


def forked(function: Callable[[int], T], numbers: range, processes: int) -> Iterator[T]:
    """`map`, run a little ahead in that many forks, if any. Tensors come back in shared memory."""
    return iter(
        DataLoader(
            _Results(function),
            batch_size=None,
            sampler=numbers,
            num_workers=processes,
            collate_fn=lambda result: result,
            multiprocessing_context="fork" if processes else None,
        )
    )


@dataclass
class _Results(Dataset[T]):
    function: Callable[[int], T]

    def __getitem__(self, index: int) -> T:
        return self.function(index)
