"""Installs the build in HURSTLE_BUILD, moves it, and builds programs against it."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]

DIFFERENCE = r"""
#include <hurstle.h>
#include <stdio.h>

int main(void)
{
    double x[] = {1, 2, 4}, y[3];
    hst_array in = hst_array_matrix(x, NULL, HST_F64, 1, 3);
    hst_array out = hst_array_matrix(y, NULL, HST_F64, 1, 3);
    hst_diff_options options = {.size = sizeof options, .d = 0.5, .expanding = true, .length = 3};
    hst_device *device;
    hst_diff *diff;
    hst_error error;
    if (hst_device_open("cpu", &device, &error) ||
        hst_diff_create(device, &options, &diff, &error) ||
        hst_diff_run(diff, &in, &out, NULL, &error))
        return puts(error.message);
    hst_diff_free(diff);
    printf("%g %g %g\n", y[0], y[1], y[2]);
}
"""
DIFFERENCED = "1 1.5 2.875\n"

STAGE = """
#include <hurstle/stage.h>
static float square(float x) { return x * x; }
HST_ELEMENTWISE(all, square, float, float)
"""

SQUARE = r"""
#include "square_stages.h"
#include <stdio.h>

int main(void)
{
    float x[] = {3, -4}, y[2];
    hst_device *device;
    hst_program *program;
    hst_error error;
    if (hst_device_open("cpu", &device, &error) || square_stages_load(device, &program, &error) ||
        square_all_run(program, 2, hst_in_f32_1d_host(x, 2), hst_out_f32_1d_host(y, 2), &error))
        return puts(error.message);
    printf("%g %g\n", y[0], y[1]);
}
"""

PROJECT = """
cmake_minimum_required(VERSION 3.18)
project(user C)
find_package(hurstle 0.1 REQUIRED)
add_executable(with_shared difference.c)
target_link_libraries(with_shared PRIVATE hurstle::hurstle)
add_executable(with_static difference.c)
target_link_libraries(with_static PRIVATE hurstle::static)
add_executable(with_stages main.c)
target_link_libraries(with_stages PRIVATE hurstle::hurstle)
hurstle_add_stages(with_stages square.c)
"""


def run(*words, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    result = subprocess.run(words, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", os.environ["HURSTLE_BUILD"], "--prefix", folder / "first")
    return Path(shutil.move(folder / "first", folder / "moved"))


@pytest.fixture(scope="module")
def library(prefix):
    (path,) = prefix.rglob("libhurstle.so")
    return path


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("difference.c").write_text(DIFFERENCE)


def needed(program):
    return re.findall(r"\(NEEDED\).*\[(.*)\]", run("readelf", "-d", program))


def exported(library):
    lines = run("nm", "-D", "--defined-only", library).splitlines()
    return sorted(line.split()[-1] for line in lines)


def test_a_cmake_project_links_either_library_and_compiles_stages(prefix):
    Path("CMakeLists.txt").write_text(PROJECT)
    Path("square.c").write_text(STAGE)
    Path("main.c").write_text(SQUARE)
    run("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "build")
    assert run("build/with_shared") == run("build/with_static") == DIFFERENCED
    assert run("build/with_stages") == "9 16\n"
    assert "libhurstle.so.0" in needed("build/with_shared")
    assert "libhurstle.so.0" not in needed("build/with_static")


def test_pkg_config_links_either_library(prefix, library):
    def ask(*flags):
        folder = library.parent / "pkgconfig"
        return shlex.split(run("pkg-config", *flags, "hurstle", PKG_CONFIG_LIBDIR=folder))

    run("cc", "difference.c", "-o", "shared", *ask("--cflags", "--libs"))
    assert run("./shared", LD_LIBRARY_PATH=library.parent) == DIFFERENCED
    flags = ask("--cflags", "--libs", "--static")
    flags[flags.index("-lhurstle")] = "-l:libhurstle.a"
    run("cc", "difference.c", "-o", "static", *flags)
    assert run("./static") == DIFFERENCED
    assert run(prefix / "bin/hurstle", "--version").split()[1:] == ask("--modversion")


def test_no_installed_text_names_the_source_or_the_build(prefix):
    files = [path for path in prefix.rglob("*") if path.suffix in (".cmake", ".pc")]
    assert len(files) >= 5
    for path in files:
        assert str(ROOT) not in path.read_text()
        assert os.environ["HURSTLE_BUILD"] not in path.read_text()


def test_each_header_stands_alone(prefix):
    headers = list((prefix / "include").rglob("*.h"))
    assert len(headers) == len(list((ROOT / "include").rglob("*.h")))
    flags = ["-std=c11", "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only", "-xc"]
    run("cc", *flags, f"-I{prefix}/include", *headers)


def test_the_library_exports_what_the_headers_declare(prefix, library):
    text = "".join(path.read_text() for path in (prefix / "include").rglob("*.h"))
    declared = re.findall(r"^HST_API [^;(]*?(\w+)\(", text, re.MULTILINE)
    assert exported(library) == sorted(declared)


def test_the_exported_symbols_are_those_promised(library):
    """A symbol that is added stays for good, and one that goes needs a new soname."""
    assert exported(library) == (HERE / "symbols.txt").read_text().split()


def test_the_static_library_takes_no_name_outside_its_prefix(prefix):
    (archive,) = prefix.rglob("libhurstle.a")
    names = re.findall(r"^\w+ \w (\S+)$", run("nm", "-g", "--defined-only", archive), re.MULTILINE)
    assert "hst_version" in names
    assert [name for name in names if not name.startswith(("hst_", "__"))] == []


def test_the_library_needs_only_the_c_library(library):
    own = r"lib(c|m|dl|pthread)\.so|ld-linux"
    assert [name for name in needed(library) if not re.match(own, name)] == []
