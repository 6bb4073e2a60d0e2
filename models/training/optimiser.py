"""Muon for the hidden matrices and convolutions, AdamW for everything else."""

from __future__ import annotations

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from models.device import fast_precision

_MOMENTUM = 0.95
_ADAM_BETAS = (0.9, 0.99)
_WEIGHT_DECAY = 0.03


class Optimiser:
    """`torch.optim.Muon` takes only matrices, and these networks are mostly convolutions."""

    def __init__(self, network: nn.Module) -> None:
        self.parameters = dict(network.named_parameters())
        self.hidden = {
            name
            for name, parameter in self.parameters.items()
            if parameter.dim() > 1 and "embedding" not in name and "depthwise" not in name
        }
        self.state = {"steps": torch.zeros(())}
        for name, parameter in self.parameters.items():
            self.state[f"mean.{name}"] = torch.zeros_like(parameter)
            if name not in self.hidden:
                self.state[f"square.{name}"] = torch.zeros_like(parameter)

    def load(self, state: Mapping[str, Tensor]) -> None:
        for name, tensor in self.state.items():
            tensor.copy_(state[name])

    @torch.no_grad()
    def step(self, rate: float) -> None:
        nn.utils.clip_grad_norm_(self.parameters.values(), 2.0)
        self.state["steps"] += 1
        for name, parameter in self.parameters.items():
            if parameter.grad is None:
                continue
            update = (self._muon if name in self.hidden else self._adam)(name, parameter.grad)
            if parameter.dim() > 1:
                parameter.mul_(1 - rate * _WEIGHT_DECAY)
            parameter.add_(update, alpha=-rate)
            parameter.grad = None

    def _muon(self, name: str, gradient: Tensor) -> Tensor:
        mean = self.state[f"mean.{name}"].lerp_(gradient, 1 - _MOMENTUM)
        matrix = gradient.lerp(mean, _MOMENTUM).flatten(1)
        scale = 0.2 * max(matrix.shape) ** 0.5  # The size of a typical AdamW update.
        update: Tensor = _orthogonalise(matrix).reshape(gradient.shape) * scale
        return update

    def _adam(self, name: str, gradient: Tensor) -> Tensor:
        first, second = _ADAM_BETAS
        steps = float(self.state["steps"])
        mean = self.state[f"mean.{name}"].lerp_(gradient, 1 - first)
        square = self.state[f"square.{name}"].lerp_(gradient.square(), 1 - second)
        update: Tensor = mean / (1 - first**steps) / ((square / (1 - second**steps)).sqrt() + 1e-8)
        return update


def _orthogonalise(matrix: Tensor) -> Tensor:
    """Push all singular values towards 1, by the quintic Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalise(matrix.T).T
    x: Tensor = matrix / (matrix.norm() + 1e-7)
    with fast_precision(x.device):
        for _ in range(5):
            gram = x @ x.T
            x = torch.addmm(
                x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445
            )
    return x
