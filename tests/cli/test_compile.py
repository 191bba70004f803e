"""`hurstle compile`, and hurstle_add_stages as another project would use it."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from command import HURSTLE, ROOT, refused, run

STAGES = """\
#include <hurstle/stage.h>
#include "gain.h"

HST_STAGE void blur(int h, int w, float bias, const float in[h][w + 2], float out[h][w])
{
    HST_PARALLEL for (int y = 0; y < h; y++)
        HST_PARALLEL for (int x = 0; x < w; x++)
            out[y][x] = GAIN * (in[y][x] + in[y][x + REACH]) + bias;
}
"""
GATHER = """\
#include <hurstle/stage.h>
HST_STAGE void gather(int n, const int where[n], int out[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        out[i] = where[where[i]];
}
"""
MAIN = """\
#include "blur_stages.h"
#include "gather_stages.h"
#include <stdio.h>

int main(int count, char **words)
{
    float in[2][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}}, out[2][2];
    int where[2] = {1, 9}, found[2];
    hst_error error;
    hst_device *device;
    HST_SCOPED(program) blur = NULL;
    HST_SCOPED(program) gather = NULL;
    if (hst_device_open(words[count - 1], &device, &error) ||
        blur_stages_load(device, &blur, &error) || gather_stages_load(device, &gather, &error) ||
        blur_blur_run(blur, 2, 2, 0.5f, IN, hst_out_f32_2d_host(out[0], 2, 2), &error))
        return puts(error.message), 1;
    printf("%g %g\\n", out[0][0], out[1][1]);
    if (gather_gather_run(gather, 2, hst_in_i32_1d_host(where, 2), hst_out_i32_1d_host(found, 2),
                          &error))
        puts(error.message);
}
"""
RIGHT_INPUT = "hst_in_f32_2d_host(in[0], 2, 4)"
PROJECT = """\
cmake_minimum_required(VERSION 3.18)
project(user C)
add_executable(hurstle::command IMPORTED)
set_target_properties(hurstle::command PROPERTIES IMPORTED_LOCATION "{command}")
include("{root}/cmake/Stages.cmake")
add_executable(user main.c)
target_compile_options(user PRIVATE -Wall -Wextra -Werror)
target_include_directories(user PRIVATE "{root}/include")
target_link_libraries(user PRIVATE "{library}" m dl pthread)
hurstle_add_stages(user blur.c DEFINES REACH=2 INCLUDE_FOLDERS "my headers")
hurstle_add_stages(user gather.c {verify})
"""
BLUR = ("compile blur.c -DREACH=2 -I", Path("my headers"))


@pytest.fixture(autouse=True)
def sources(in_own_folder):
    Path("my headers").mkdir()
    Path("my headers/gain.h").write_text("#define GAIN 10\n")
    Path("blur.c").write_text(STAGES)
    Path("gather.c").write_text(GATHER)


@pytest.fixture
def nvrtc():
    result = subprocess.run([HURSTLE, "compile", "gather.c", "--emit", "ptx"], capture_output=True)
    if b"no NVRTC" in result.stderr:
        pytest.skip("there is no NVRTC")


def build_project(verify=""):
    text = PROJECT.format(
        command=HURSTLE,
        root=ROOT,
        library=Path(HURSTLE).with_name("libhurstle.a"),
        verify=verify,
    )
    Path("CMakeLists.txt").write_text(text)
    Path("main.c").write_text(MAIN.replace("IN", RIGHT_INPUT))
    subprocess.run(["cmake", "-B", "build"], check=True, capture_output=True)
    return rebuild()


def rebuild():
    return subprocess.run(["cmake", "--build", "build"], capture_output=True, text=True)


@pytest.mark.parametrize("kind", ["cuda", "opencl", "c"])
def test_source_has_the_users_names_and_lines(kind):
    text = run(*BLUR, "--emit", kind).stdout.decode()
    assert '"blur.c"' in text
    assert re.search(r"#line 8\n +out_\[.*y_ \* w_ \+ x_\] = 10\.0f \* \(in_\[", text)


def test_c_stands_alone_and_its_loop_is_vectorised():
    run(*BLUR, "--emit c --checks none -o blur_out.c")
    result = subprocess.run(["cc", "-O3", "-S", "-o", "-", "blur_out.c"], capture_output=True)
    assert re.search(rb"addps|fadd\s+v", result.stdout), result.stderr


def test_ptx_and_cubins_need_no_gpu_and_fuse_nothing(nvrtc):
    ptx = run(*BLUR, "--emit ptx --arch 80").stdout.decode()
    assert ".target sm_80" in ptx and "mul.rn.f32" in ptx and "fma" not in ptx
    assert "\0" not in ptx
    assert run(*BLUR, "--emit cubin").stdout.startswith(b"\x7fELF")
    for name in ["meaning", "structure", "faults"]:
        run("compile", ROOT / f"tests/stage/programs/{name}.c", "--emit ptx --checks all")
    refused(*BLUR, "--emit ptx --arch 999", saying="does not know sm_999")
    refused(*BLUR, "--emit ptx --cuda-options=--use_fast_math", saying="changes what arithmetic")
    assert (
        "fma" in run(*BLUR, "--emit ptx --checks none --cuda-options=--fmad=true").stdout.decode()
    )


def test_bad_requests_are_refused_and_leave_no_file():
    refused("compile", saying="the file is missing")
    refused("compile blur.c", saying="--emit is missing")
    refused("compile blur.c --emit rust", saying="must be one of")
    refused("compile absent.c --emit c", saying="absent.c")
    refused("compile gather.c --emit header --checks all --prefix 9a", saying="another prefix")
    result = run("compile blur.c --emit c -o out.c", status=2)
    assert "blur.c:2:" in result.stderr and "gain.h" in result.stderr
    assert not Path("out.c").exists()


def test_no_output_replaces_a_source_or_the_other():
    Path("link.c").symlink_to("my headers/gain.h")
    words = (*BLUR, "--emit c --checks all")
    for outputs in ["-o blur.c", "-o ./blur.c", "-o link.c", "-o out.c --depfile blur.c"]:
        refused(*words, outputs, saying="would replace the source")
    refused(*words, "-o out.c --depfile ./out.c", saying="two outputs")
    assert Path("blur.c").read_text() == STAGES
    assert Path("link.c").read_text() == "#define GAIN 10\n"
    run(*words, "-o", Path("my headers/blur.c"))


def test_a_name_reaches_no_shell():
    name = Path('a"; touch hacked; $(touch hacked) `touch hacked`\\.c')
    name.write_text(GATHER)
    assert b"a___touch" in run("compile", name, "--emit header").stdout
    assert not Path("hacked").exists()


def test_a_program_needs_no_compiler_or_source_where_it_runs(device):
    built = build_project()
    assert built.returncode == 0, built.stdout + built.stderr
    shutil.rmtree("my headers")
    Path("blur.c").unlink()
    Path("gather.c").unlink()
    bare = {"HURSTLE_CC": "/absent", "HURSTLE_NVRTC": "/absent", "HURSTLE_SOLVER": "/absent"}
    environment = {**os.environ, **bare, "HURSTLE_CACHE_BYTES": "0"}
    result = subprocess.run(["build/user", device], env=environment, capture_output=True, text=True)
    assert result.stdout.startswith("40.5 140.5\n"), result.stdout + result.stderr
    assert "gather.c:5:" in result.stdout and "i = 1" in result.stdout


def test_a_project_keeps_its_names_and_assertions_and_the_library_its_speed():
    Path("main.c").write_text("int main(void) {}\n")
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.18)\nproject(user C)\n"
        f'add_subdirectory("{ROOT}" hurstle)\nadd_executable(features main.c)\n'
        "hurstle_add_stages(features gather.c)\n"
    )
    words = ["cmake", "-B", "build", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    result = subprocess.run(words, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    entries = json.loads(Path("build/compile_commands.json").read_text())
    commands = {Path(entry["file"]).resolve(): entry["command"] for entry in entries}
    assert "-DNDEBUG" not in commands[Path("main.c").resolve()]
    assert "-O3" in commands[ROOT / "src/stage/launch.c"]


def test_a_changed_header_is_built_again_and_a_wrong_argument_is_not():
    assert build_project().returncode == 0
    Path("my headers/gain.h").write_text("#define GAIN 100\n")
    assert rebuild().returncode == 0
    assert subprocess.check_output(["build/user", "cpu"]).startswith(b"400.5 ")

    def compiles(argument):
        flags = ["-fsyntax-only", "-w", "-Ibuild/user_stages", f"-I{ROOT}/include", "-xc", "-"]
        source = MAIN.replace("IN", argument).encode()
        return subprocess.run(["cc", *flags], input=source, capture_output=True).returncode == 0

    assert compiles(RIGHT_INPUT)
    assert not compiles("in")
    assert not compiles("hst_in_f32_2d_host(where, 2, 4)")
    assert not compiles("hst_in_f32_2d_host(in[0], 8)")
    assert not compiles("hst_in_i32_1d_host(where, 2)")
    assert not compiles("hst_out_f32_2d_host(in[0], 2, 4)")
