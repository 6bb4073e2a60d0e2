"""A device that computes on the CPU but, like a GPU, refuses to mix its tensors with the CPU's.

It shows where a tensor was left behind, and nothing about a GPU's kernels or memory. Importing
this registers it, which cannot be undone, so it needs a process of its own.
"""

from functools import partial

import torch
from torch.utils import backend_registration
from torch.utils._pytree import tree_leaves, tree_map_only

aten = torch.ops.aten
NAME = "standin"
INDEXING = (aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_)


class Module(backend_registration._DummyBackendModule):
    def get_amp_supported_dtype(self):
        return [torch.bfloat16]


class Held(torch.Tensor):
    @staticmethod
    @torch.inference_mode(False)  # Or a view of a parameter could not share its version counter.
    def __new__(cls, inner):
        held = cls._make_wrapper_subclass(
            cls,
            inner.shape,
            strides=inner.stride(),
            storage_offset=inner.storage_offset(),
            dtype=inner.dtype,
            device=f"{NAME}:0",
        )
        held.inner = inner
        return held

    __torch_function__ = torch._C._disabled_torch_function_impl

    @classmethod
    def __torch_dispatch__(cls, function, types, args=(), kwargs=None):
        return dispatch(function, *args, **kwargs or {})

    def tolist(self):
        return self.inner.tolist()


def dispatch(function, /, *args, **kwargs):
    tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)]
    there = any(isinstance(tensor, Held) for tensor in tensors)
    if there and function is not aten.copy_.default:
        # CUDA takes scalars from the CPU, and the indices of a tensor that it holds.
        strict = [args[0], *args[2:3]] if function.overloadpacket in INDEXING else tensors
        if any(not isinstance(tensor, Held) and tensor.dim() for tensor in strict):
            raise RuntimeError(f"{function} was given tensors on two devices")
    if device := kwargs.get("device"):
        there, kwargs = device.type == NAME, kwargs | {"device": torch.device("cpu")}
    plain_args, plain_kwargs = tree_map_only(Held, lambda held: held.inner, (args, kwargs))
    result = function(*plain_args, **plain_kwargs)
    if function._schema.is_mutable and function.overloadpacket.__name__.endswith("_"):
        return args[0]
    return tree_map_only(torch.Tensor, Held, result) if there else result


backend_registration._setup_privateuseone_for_python_backend(NAME, Module())
kernels = torch.library.Library("aten", "IMPL")
for made in (aten.empty.memory_format, aten.empty_strided.default, aten.arange.default):
    kernels.impl(made, partial(dispatch, made), "PrivateUse1")
kernels.impl("_copy_from", lambda source, held, _=False: held.inner.copy_(source), "PrivateUse1")
