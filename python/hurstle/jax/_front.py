"""The shared functions, on JAX's arrays."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from hurstle._operators.front import F32, F64, Operators, text_for
from hurstle._operators.simulation import frozen
from hurstle._runtime.keywords import MAX_UNSIGNED, OUTPUT_CODES, integer, path_type
from hurstle._simulation.mix import Mix
from hurstle._stages.source import Path
from hurstle.jax._calls import Call, apply


class JaxOperators(Operators[jax.Array]):
    def is_array(self, value: object) -> bool:
        return isinstance(value, jax.Array | np.ndarray)

    def reals(self, name: str, value: Any) -> tuple[jax.Array, int]:
        if not self.is_array(value):
            raise TypeError(f"{name} must be an array, not {type(value).__name__}")
        array = value if isinstance(value, jax.Array) else jnp.asarray(value)
        if array.dtype == np.float64:
            return array, F64
        if array.dtype == np.float32:
            return array, F32
        if not jnp.issubdtype(array.dtype, jnp.floating):
            raise TypeError(f"{name} holds {array.dtype}; convert it to a floating-point type")
        return array.astype(np.float32), F32

    def columns(self, array: jax.Array) -> tuple[jax.Array, ...]:
        return tuple(jnp.unstack(array, axis=-1))

    def broadcast(self, array: jax.Array, shape: tuple[int, ...]) -> jax.Array:
        return jnp.broadcast_to(array, shape)

    def detached(self, array: jax.Array) -> jax.Array:
        return jax.lax.stop_gradient(array)

    def path_type(self, dtype: Any) -> int:
        return OUTPUT_CODES[
            path_type(jax.dtypes.canonicalize_dtype(float) if dtype is None else dtype)
        ]

    def call(
        self,
        key: tuple[Any, ...],
        inputs: list[jax.Array],
        integers: list[int],
        numbers: list[float],
        device: Any = None,
    ) -> list[jax.Array]:
        """JAX chooses the device."""
        call = Call(text_for(*key), tuple(integers), tuple(numbers))
        results: list[jax.Array] = apply(call, *inputs)
        return results


operators = JaxOperators()


def _halves(name: str, value: Any) -> Any:
    """An integer as an array of its low and high 32 bits, so that a new one compiles nothing."""
    if not isinstance(value, jax.Array):
        return np.array([integer(name, value, 0, MAX_UNSIGNED)], "<u8").view("<u4")
    if value.ndim or not jnp.issubdtype(value.dtype, jnp.integer):
        raise TypeError(f"{name} must be one integer, not an array of {value.dtype} {value.shape}")
    if value.dtype.itemsize == 8:
        return jax.lax.bitcast_convert_type(value, np.uint32)
    # A count in int32 that has overflowed then goes on to 2^32.
    return jnp.stack([value.astype(np.uint32), np.uint32(0)])


def simulate(
    model: Path | Mix,
    /,
    *,
    steps: int = 1024,
    paths: int = 1,
    horizon: float = 1.0,
    seed: int | jax.Array | None = None,
    key: jax.Array | None = None,
    first_path: int | jax.Array = 0,
    every: int | None = None,
    at: float | Sequence[float] | None = None,
    events: int | None = None,
    component: str | Sequence[str] | None = None,
    noise: bool = False,
    antithetic: bool = False,
    paths_per_draw: int | None = None,
    labels: bool = False,
    standardize: bool = False,
    dtype: Any = None,
    **parameters: Any,
) -> Any:
    """`hurstle.simulate`, with gradients in the parameters that are arrays.

    Args:
        parameters: An array has no axes, or a number for each path (or draw) of this call. A
            Python number is compiled in, as a static argument of `jit` is.
        seed, key: Give one: a seed as `hurstle.simulate` takes it, or a key of `jax.random`.
        first_path: This and `seed` may be traced.
        dtype: By default JAX's.
    """
    if (seed is None) == (key is None):
        raise TypeError("give one of seed and key")
    words = _halves("seed", seed) if key is None else jax.random.bits(key, (2,), np.uint32)
    # Where the paths begin within a draw decides the count of labels, so that part is static.
    within = 0
    if not isinstance(first_path, jax.Array):
        sharing = 1 + bool(antithetic) if paths_per_draw is None else paths_per_draw
        within = integer("first_path", first_path, 0, MAX_UNSIGNED - max(paths - 1, 0))
        within %= integer("paths_per_draw", sharing)
        first_path -= within
    position = (paths, 0, within, words, _halves("first_path", first_path))
    kept = (every, frozen(at), events, frozen(component), noise)
    keywords = (steps, horizon, *kept, antithetic, paths_per_draw, standardize)
    return operators.paths(model, parameters, position, dtype, labels, keywords)
