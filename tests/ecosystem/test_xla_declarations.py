"""Our declarations of XLA's FFI agree with jaxlib's header."""

import subprocess
from pathlib import Path

from needs import need_modules

need_modules("jax")

import jax  # noqa: E402

BINDING = Path(__file__).resolve().parents[2] / "python" / "binding"
# Ours are declared with the real types of their members, under other names.
CHECKS = """
#include <xla/ffi/api/c_api.h>
#include "xla_declarations.h"

#define CONSTANT(name, value) _Static_assert(name == (value), #name);
XLA_CONSTANTS(CONSTANT)
_Static_assert(XLA_FFI_API_MAJOR == XLA_MAJOR_VERSION, "the major version");
_Static_assert(XLA_FFI_API_MINOR >= XLA_MINOR_VERSION, "the minor version");

#define DECLARE_MEMBER(type, name) type name;
#define DECLARE(name, members) struct our_##name { members };
XLA_STRUCTS(DECLARE, DECLARE_MEMBER)

#define CHECK_MEMBER(type, name) \\
    _Static_assert(offsetof(ours, name) == offsetof(real, name), #name); \\
    _Static_assert(sizeof(type) == sizeof(((real *)0)->name), #name);
#define CHECK(name, members) \\
    void check_##name(void) { typedef struct our_##name ours; typedef name real; members }
XLA_STRUCTS(CHECK, CHECK_MEMBER)

/* These stand inside other structs, so they may not stop short. */
#define WHOLE(name) _Static_assert(sizeof(struct our_##name) == sizeof(name), #name);
WHOLE(XLA_FFI_InternalExtension) WHOLE(XLA_FFI_Api_Version) WHOLE(XLA_FFI_Args) WHOLE(XLA_FFI_Rets)
"""


def compiled(folder):
    line = ["cc", "-fsyntax-only", "-xc", "-"]
    line += [f"-iquote{folder}", f"-I{jax.ffi.include_dir()}"]
    return subprocess.run(line, input=CHECKS, capture_output=True, text=True, check=False)


def test_constants_and_layouts_agree():
    done = compiled(BINDING)
    assert done.returncode == 0, done.stderr


def test_a_member_out_of_place_would_be_found(tmp_path):
    text = (BINDING / "xla_declarations.h").read_text()
    (tmp_path / "xla_declarations.h").write_text(text.replace("M(void *, internal_api)", ""))
    assert '"XLA_FFI_Stream_Get"' in compiled(tmp_path).stderr
