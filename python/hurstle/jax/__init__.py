"""hurstle's operators for JAX, on the CPU and CUDA. docs/training.md has the manual."""

from hurstle.jax._front import operators as _operators
from hurstle.jax._front import simulate

adf = _operators.adf
diff = _operators.diff
estimate = _operators.estimate
kpss = _operators.kpss
min_d = _operators.min_d
run_stage = _operators.run_stage
undiff = _operators.undiff

__all__ = ["adf", "diff", "estimate", "kpss", "min_d", "run_stage", "simulate", "undiff"]
