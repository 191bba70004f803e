"""Simulates, differences and measures rough and long-memory time series, on a GPU or the CPU.

Time is the last axis of an array, and runs down the rows of a pandas or Polars frame. Every call
returns when its work is done, releases the GIL meanwhile, and may be made from any thread.
"""

from hurstle import _core
from hurstle._array import Array
from hurstle._devices import Device, devices, set_threads
from hurstle._diff import diff
from hurstle._estimate import Estimate, estimate
from hurstle._models import Model, Parameter, models
from hurstle._order import Order, min_d
from hurstle._parameters import Uniform
from hurstle._pipeline import Pipeline
from hurstle._plans import trim_memory
from hurstle._simulate import simulate
from hurstle._stage import Stage
from hurstle._undiff import undiff
from hurstle._unitroot import UnitRoot, adf, kpss
from hurstle._verify import Obligation, Proof, verify

__version__: str = _core.version

__all__ = [
    "Array",
    "Device",
    "Estimate",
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
