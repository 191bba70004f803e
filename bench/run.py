#!/usr/bin/env python3
"""Times hurstle beside the hardware's ceilings and its rivals, and prints Markdown tables."""

import os
import sys


def clear_environment() -> None:
    """Drops settings that would hold a rival back. NumPy reads them as it is imported."""
    for name in list(os.environ):
        if name.startswith(("OPENBLAS_", "NPY_DISABLE_CPU", "NPY_ENABLE_CPU", "RAYON_")):
            del os.environ[name]
    # NumPy is a one-thread rival, and idle BLAS threads would spin beside the others.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    os.environ["NUMBA_CUDA_LOW_OCCUPANCY_WARNINGS"] = "0"


if __name__ == "__main__":
    clear_environment()
    try:
        from suite.command_line import main
    except ModuleNotFoundError as missing:
        sys.exit(f"run.py: {missing}: install bench/requirements.txt")
    sys.exit(main())
