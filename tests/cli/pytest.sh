#!/usr/bin/env bash
# Runs pytest for CTest, which shows the exit status 77 as skipped.
if ! python3 -c 'import numpy, pytest' 2>/dev/null; then
    echo "skipped: python3 lacks NumPy or pytest, which 'make test' installs"
    exit 77
fi
# The references solve many small systems, on which BLAS's threads only spin.
export OPENBLAS_NUM_THREADS=1
exec python3 -B -m pytest -q -rsfE -p no:cacheprovider "$@"
