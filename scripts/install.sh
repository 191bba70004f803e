#!/usr/bin/env bash
# Usage: install.sh build|examples|fuzz | install.sh test|ecosystem|lint|bench VENV
# Installs what a target lacks, saying what first. Without apt it only names the system packages.
set -euo pipefail
cd "$(dirname "$0")/.."

missing=()
compiler=${CC:-cc}

need_program() { command -v "$1" >/dev/null || missing+=("$2"); }

need_header() {
    echo "#include <$1>" | $compiler -E -x c - >/dev/null 2>&1 || missing+=("$2")
}

need_build_tools() {
    need_program "${compiler%% *}" gcc
    need_header stdio.h libc6-dev
    need_program cmake cmake
}

need_python() {
    python3 -c 'import venv, ensurepip' 2>/dev/null || missing+=(python3 python3-venv)
    local headers
    headers=$(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))' 2>/dev/null) || true
    [ -e "$headers/Python.h" ] || missing+=(python3-dev)
}

need_test_headers() {
    # Gradients on the CPU need the compiler's C++.
    $compiler -E -x c++ /dev/null >/dev/null 2>&1 || missing+=(g++)
    need_header cmocka.h libcmocka-dev
    need_header fftw3.h libfftw3-dev
    need_header Random123/philox.h librandom123-dev
    need_header CL/cl.h opencl-c-headers
    need_header zlib.h zlib1g-dev
    need_header png.h libpng-dev
}

need_opencl() {
    local library
    library=$($compiler -print-file-name=libOpenCL.so 2>/dev/null) || true
    [ -e "$library" ] || missing+=(ocl-icd-opencl-dev)
    compgen -G '/etc/OpenCL/vendors/pocl*.icd' >/dev/null || missing+=(pocl-opencl-icd)
    need_program oclgrind oclgrind
}

install_packages() {
    [ ${#missing[@]} -gt 0 ] || return 0
    if ! command -v apt-get >/dev/null; then
        echo "Please install your system's equivalent of these Debian packages: ${missing[*]}" >&2
        return 1
    fi
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q)
    if [ "$(id -u)" != 0 ]; then
        if ! command -v sudo >/dev/null; then
            echo "Please have root run: apt-get install ${missing[*]}" >&2
            return 1
        fi
        apt=(sudo "${apt[@]}")
    fi
    echo "Installing with ${apt[*]} install: ${missing[*]}"
    # One unreachable source fails the update, though the others may have all that is needed.
    "${apt[@]}" update || echo "Going on with the package lists as they are." >&2
    "${apt[@]}" install -y --no-upgrade --no-install-recommends "${missing[@]}"
}

# It sees the system's packages, so that a PyTorch or CuPy that is already there can be a rival.
make_venv() {
    [ -x "$venv/bin/pip" ] || python3 -m venv --system-site-packages "$venv"
}

# Takes pip's arguments, and does nothing if they are already met.
install_python() {
    "$venv/bin/pip" install --quiet --no-index "$@" >/dev/null 2>&1 && return 0
    echo "Installing into $venv with pip: $*"
    "$venv/bin/pip" install --quiet "$@"
}

install_requirements() {
    local requirements
    mapfile -t requirements < <(grep -Ev '^\s*(#|$)' "$1")
    install_python "${requirements[@]}"
}

# PyPI's PyTorch for Linux brings gigabytes of CUDA libraries, and conda-forge has one without.
make_torch_environment() {
    [ -x "$venv/bin/pip" ] && return 0
    if ! command -v micromamba >/dev/null || command -v nvidia-smi >/dev/null; then
        make_venv
        return
    fi
    local packages=(python=3.14 pip 'pytorch=*=cpu_generic*')
    echo "Installing into $venv with micromamba, from conda-forge: ${packages[*]}"
    micromamba create --yes --quiet --prefix "$(realpath -m "$venv")" --override-channels \
        --channel conda-forge "${packages[@]}"
}

has_nvrtc() {
    python3 -c 'import ctypes.util, sys; sys.exit(not ctypes.util.find_library("nvrtc"))' ||
        compgen -G "${CUDA_HOME:-/usr/local/cuda}/lib*/libnvrtc.so*" >/dev/null
}

venv=${2:-}
need_build_tools
case $1 in
build)
    install_packages
    ;;
examples)
    need_header png.h libpng-dev
    install_packages
    ;;
test)
    need_python
    need_test_headers
    need_opencl
    need_program git git
    need_program pkg-config pkgconf
    need_program z3 z3
    need_program cvc5 cvc5
    install_packages
    make_venv
    install_requirements scripts/requirements-test.txt
    # The second has cuda.h, against which our own declarations are checked.
    has_nvrtc || install_python 'nvidia-cuda-nvrtc>=13,<14' 'nvidia-cuda-runtime>=13,<14'
    ;;
ecosystem)
    need_python
    need_program mpirun openmpi-bin
    install_packages
    make_torch_environment
    install_requirements scripts/requirements-ecosystem.txt
    ;;
lint)
    need_python
    need_test_headers
    need_program git git
    need_program clang-format clang-format
    need_program clang-tidy clang-tidy
    need_program shellcheck shellcheck
    install_packages
    make_venv
    install_requirements scripts/requirements-lint.txt
    ;;
fuzz)
    need_program python3 python3
    need_test_headers
    need_program clang clang
    need_program llvm-symbolizer llvm
    install_packages
    # The package of libFuzzer and the sanitizers goes by clang's version.
    missing=()
    compgen -G "$(clang -print-resource-dir)/lib/*/libclang_rt.fuzzer*.a" >/dev/null ||
        missing+=("libclang-rt-$(clang -dumpversion | cut -d. -f1)-dev")
    install_packages
    ;;
bench)
    # The benchmark says which rivals are absent, so nothing here stops it.
    need_python
    need_header fftw3.h libfftw3-dev
    install_packages || true
    make_venv || exit 0
    grep -Ev '^\s*(#|$)' bench/requirements.txt | while read -r requirement; do
        install_python "$requirement" || echo "Going on without $requirement." >&2
    done
    install_python --no-deps whittlehurst stochastic || echo "Going on without whittlehurst." >&2
    ;;
*)
    echo "install.sh: unknown target '$1'" >&2
    exit 2
    ;;
esac
