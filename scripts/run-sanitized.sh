#!/usr/bin/env bash
# Usage: run-sanitized.sh FOLDER COMMAND...
# Runs a command in a sanitizer's build folder.
set -euo pipefail

scripts=$(realpath "$(dirname "$0")")
cd "$1"
shift
# The tests ask for impossible amounts of memory and expect an error, not an abort. A finding exits
# with a status that the command never uses, so that no test takes it for an expected failure.
common=allocator_may_return_null=1:exitcode=66
# Up to gcc 13, the sanitizers misread a loaded library's thread-local block when it happens to lie
# 16 bytes into a page, and crash. Such blocks come from malloc, so they are followed without this.
common+=:intercept_tls_get_addr=0
# CUDA maps memory where AddressSanitizer would keep a gap.
export ASAN_OPTIONS="$common:protect_shadow_gap=0:${ASAN_OPTIONS:-}"
export UBSAN_OPTIONS="$common:print_stacktrace=1:${UBSAN_OPTIONS:-}"
export LSAN_OPTIONS="suppressions='$scripts/leaks.supp':print_suppressions=0:${LSAN_OPTIONS:-}"
export TSAN_OPTIONS="$common:${TSAN_OPTIONS:-}"

# The sanitizers of gcc 13 and earlier cannot start under a recent kernel's wide address randomisation.
if setarch -R true 2>/dev/null; then
    exec setarch -R "$@"
fi
exec "$@"
