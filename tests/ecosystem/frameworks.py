"""PyTorch and JAX behind the few calls that the tests of both need."""

import functools
import importlib

import hurstle
import numpy as np
from needs import need, need_modules

SCALE = hurstle.Stage(
    """#include <hurstle/stage.h>
HST_STAGE void scale(int m, int n, const float in[m][n], float by, int shift, uint64_t seed,
                     float out[m][n], float first[m])
{
    HST_PARALLEL for (int i = 0; i < m; i++)
        HST_PARALLEL for (int t = 0; t < n; t++)
            out[i][t] = by * in[i][t] + (float)shift + (float)(seed >> 62);
    HST_PARALLEL for (int i = 0; i < m; i++)
        first[i] = in[i][0];
}
""",
    checks="none",
)
GATHER = hurstle.Stage(
    """#include <hurstle/stage.h>
HST_STAGE void gather(int n, const float in[n], const int32_t at[n], float out[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) out[i] = in[at[i]];
}
""",
    checks="all",
)


def prices(*shape, dtype=np.float64):
    return np.exp(0.02 * np.random.default_rng(1).standard_normal(shape).cumsum(-1)).astype(dtype)


class Torch:
    refusal = (ValueError, RuntimeError)

    def __init__(self, device):
        need_modules("torch")
        self.torch, self.ops = map(importlib.import_module, ("torch", "hurstle.torch"))
        need(device == "cpu" or self.torch.cuda.is_available(), "CUDA for PyTorch", "cuda")
        self.device, self.xp = device, self.torch
        self.vmap, self.grad = self.torch.vmap, self.torch.func.grad

    def simulate(self, *model, **keywords):
        return self.ops.simulate(*model, device=self.device, **keywords)

    def put(self, values):
        return self.torch.tensor(np.asarray(values), device=self.device)

    def get(self, array):
        assert array.device.type == self.device
        return (
            (array.float() if array.dtype == self.torch.bfloat16 else array).detach().cpu().numpy()
        )

    def compile(self, function):
        self.torch.compiler.reset()
        return self.torch.compile(function, fullgraph=True, backend="aot_eager")


def import_jax():
    need_modules("jax")
    jax = importlib.import_module("jax")
    if not jax.config.jax_enable_x64:
        jax.config.update("jax_enable_x64", True)
        jax.config.update("jax_num_cpu_devices", 2)
    return jax


def jax_device(device):
    jax = import_jax()
    need(device == "cpu" or jax.default_backend() == "gpu", "CUDA for JAX", "cuda")
    return jax.devices(device)[0]


class Jax:
    def __init__(self, device):
        self.place = jax_device(device)
        self.jax, self.ops = map(importlib.import_module, ("jax", "hurstle.jax"))
        self.device, self.xp = device, self.jax.numpy
        self.vmap, self.grad, self.compile = self.jax.vmap, self.jax.grad, self.jax.jit
        self.refusal = (ValueError, self.jax.errors.JaxRuntimeError)

    def simulate(self, *model, **keywords):
        with self.jax.default_device(self.place):
            return self.ops.simulate(*model, **keywords)

    def put(self, values):
        return self.jax.device_put(np.asarray(values), self.place)

    def get(self, array):
        assert array.device == self.place
        return np.asarray(array)


@functools.cache
def framework(name):
    library, device = name.split("-")
    return {"torch": Torch, "jax": Jax}[library](device)
