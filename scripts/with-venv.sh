#!/usr/bin/env bash
# Usage: with-venv.sh VENV COMMAND...
# Runs a command with the environment's programs, and its NVRTC if it has one. Where the environment
# could not be made, the system's Python is used.
set -euo pipefail

venv=$(realpath -m "$1")
shift
export PATH="$venv/bin:$PATH"
for library in "$venv"/lib/python*/site-packages/nvidia/*/lib/libnvrtc.so*; do
    if [ -e "$library" ]; then
        export LD_LIBRARY_PATH="${library%/*}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        export CUDA_HOME=${CUDA_HOME:-${library%/lib/*}}
    fi
done
exec "$@"
