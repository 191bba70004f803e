"""Simulates, differences and measures rough and long-memory time series, on a GPU or the CPU.

Time is the last axis of an array, and runs down the rows of a frame. Every call
returns when its work is done, releases the GIL meanwhile, and may be made from any thread.
"""

from hurstle import _core
from hurstle._features.diagnostics import DataError, DataWarning, Diagnostic
from hurstle._features.diff import diff, undiff
from hurstle._features.live import Filter
from hurstle._features.measure import adf, estimate, kpss, min_d
from hurstle._features.results import Estimate, Order, UnitRoot
from hurstle._interop.array import Array
from hurstle._runtime.devices import Device, devices, set_threads
from hurstle._runtime.plans import trim_memory
from hurstle._simulation.mix import Mix
from hurstle._simulation.models import Model, Parameter, models
from hurstle._simulation.parameters import Choice, LogUniform, Uniform
from hurstle._simulation.simulate import simulate
from hurstle._stages.pipeline import Pipeline
from hurstle._stages.stage import Stage
from hurstle._stages.verify import Obligation, Proof, verify

__version__: str = _core.version

__all__ = [
    "Array",
    "Choice",
    "DataError",
    "DataWarning",
    "Device",
    "Diagnostic",
    "Estimate",
    "Filter",
    "LogUniform",
    "Mix",
    "Model",
    "Obligation",
    "Order",
    "Parameter",
    "Pipeline",
    "Proof",
    "Stage",
    "Uniform",
    "UnitRoot",
    "adf",
    "devices",
    "diff",
    "estimate",
    "kpss",
    "min_d",
    "models",
    "set_threads",
    "simulate",
    "trim_memory",
    "undiff",
    "verify",
]

# Pickles and reprs name the package, not the private module.
for _name in __all__:
    globals()[_name].__module__ = __name__
