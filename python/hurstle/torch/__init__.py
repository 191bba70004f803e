"""hurstle's operators for PyTorch, and a dataset. docs/training.md has the manual.

The operators take and give tensors. On CUDA they queue on the current stream, and do not wait.
"""

from hurstle.torch._dataset import Batch, PathDataset
from hurstle.torch._front import operators as _operators
from hurstle.torch._front import simulate
from hurstle.torch._modules import FractionalDiff

adf = _operators.adf
diff = _operators.diff
estimate = _operators.estimate
kpss = _operators.kpss
min_d = _operators.min_d
run_stage = _operators.run_stage
undiff = _operators.undiff

__all__ = [
    "Batch",
    "FractionalDiff",
    "PathDataset",
    "adf",
    "diff",
    "estimate",
    "kpss",
    "min_d",
    "run_stage",
    "simulate",
    "undiff",
]

# Pickles and reprs name the package, not the private module.
for _class in (Batch, FractionalDiff, PathDataset):
    _class.__module__ = __name__
