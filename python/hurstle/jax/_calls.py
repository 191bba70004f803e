"""An operation as a call through XLA's FFI, with its rules for gradients and `vmap`."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from hurstle import _core
from hurstle._interop.cuda import load_compilers
from hurstle._operators.batching import as_series
from hurstle._operators.operation import Arrays, Operation
from hurstle._runtime import keywords

TARGET = "hurstle"
# In the order of hst_dtype.
DTYPES = (*keywords.DTYPES[:-1], np.dtype(jnp.bfloat16))

load_compilers()
for _platform, _handler in _core.xla_handlers().items():
    jax.ffi.register_ffi_target(TARGET, _handler, platform=_platform)


class Call(NamedTuple):
    """All of a call but its arrays. A program is compiled for each."""

    text: str
    integers: tuple[int, ...]
    numbers: tuple[float, ...]


@functools.cache
def registered(text: str) -> tuple[Operation, int]:
    """An operation and its key, which is the same in every process, as XLA's disk cache needs."""
    digest = hashlib.sha256(text.encode()).digest()
    return Operation.parse(text), int.from_bytes(digest[:8], signed=True)


def _varying_alike(inputs: Arrays) -> list[jax.Array]:
    """Under `shard_map` each input then varies over the same axes, and its gradient is summed."""
    varying = [jax.typeof(each).manual_axis_type.varying for each in inputs]
    axes = frozenset().union(*varying)
    return [
        each if own == axes else jax.lax.pcast(each, tuple(axes - own), to="varying")
        for each, own in zip(inputs, varying, strict=True)
    ]


def _foreign(call: Call, inputs: Arrays) -> list[jax.Array]:
    operation, key = registered(call.text)
    like = {}
    if inputs and (first := jax.typeof(inputs[0])).manual_axis_type.varying:
        whole = jax.NamedSharding(first.sharding.mesh, jax.P())
        like = {"manual_axis_type": first.manual_axis_type, "sharding": whole}
    results = [
        jax.ShapeDtypeStruct(shape, DTYPES[code], **like)
        for shape, code in operation.results(inputs, call.integers, call.numbers)
    ]
    for each in results:
        if jax.dtypes.canonicalize_dtype(each.dtype) != each.dtype:
            raise ValueError(f"a result of {each.dtype} needs JAX's option jax_enable_x64")
    _core.xla_register(key, operation.handle)
    head = np.array([key, len(call.integers), *call.integers], np.int64)
    words = np.concatenate([head, np.array(call.numbers, np.float64).view(np.int64)])
    return list(jax.ffi.ffi_call(TARGET, results, vmap_method="sequential")(*inputs, words=words))


def _batchable(call: Call) -> Callable[..., list[jax.Array]]:
    operation, _ = registered(call.text)

    def run(*inputs: jax.Array) -> list[jax.Array]:
        return _foreign(call, inputs)

    if not operation.is_rowwise:
        return run
    batchable = jax.custom_batching.custom_vmap(run)

    def rule(size: int, batched: list[bool], *inputs: jax.Array) -> tuple[Any, Any]:
        scalars = (call.integers, call.numbers)
        results = as_series(jnp, operation, lambda x: batchable(*x), size, inputs, batched, scalars)
        return results, [True] * len(results)

    batchable.def_vmap(rule)
    return batchable  # type: ignore[no-any-return, unused-ignore]


def _run(call: Call, *inputs: jax.Array) -> list[jax.Array]:
    return _batchable(call)(*inputs)


def _forward(call: Call, *primals: Any) -> tuple[list[jax.Array], Any]:
    operation, _ = registered(call.text)
    inputs = [each.value for each in primals]
    if any(each.perturbed for each in primals):
        operation.check_differentiable()
    results = _differentiable(call, *inputs)
    # What is kept must be a tree of arrays, so the keys of a dict say which gradients are wanted.
    wanted = {index: None for index, each in enumerate(primals) if each.perturbed}
    return results, (inputs, results if operation.keeps_results else [], wanted)


def _backward(call: Call, kept: Any, cotangents: list[Any]) -> tuple[Any, ...]:
    inputs, results, wanted = kept
    gradients: list[jax.Array | None] = [None] * len(inputs)
    if wanted and not isinstance(cotangents[0], jax.custom_derivatives.SymbolicZero):
        text = registered(call.text)[0].backward(tuple(sorted(wanted)))
        cotangent = cotangents[0].astype(jnp.promote_types(cotangents[0].dtype, np.float32))
        found = _differentiable(call._replace(text=text), *inputs, *results, cotangent)
        for index, gradient in zip(registered(text)[0].wanted, found, strict=True):
            gradients[index] = gradient.astype(inputs[index].dtype)
    return tuple(gradients)


_differentiable: Any = jax.custom_vjp(_run, nondiff_argnums=(0,))
_differentiable.defvjp(_forward, _backward, symbolic_zeros=True)


@functools.partial(jax.jit, static_argnums=0, inline=True)  # type: ignore[misc, unused-ignore]
def apply(call: Call, *inputs: Any) -> list[jax.Array]:
    """Compiled, so that a call outside `jit` is traced only once."""
    results: list[jax.Array] = _differentiable(call, *_varying_alike(inputs))
    return results
