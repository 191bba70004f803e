"""Installs the package as its users do, in new environments outside the checkout.

Each way compiles the whole library and needs a package index, so `make test-wheels` runs this, and
CTest does not.
"""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
# NumPy 1.26 has no wheel for a later Python.
OLDEST_NUMPY = "numpy==1.26.*" if sys.version_info < (3, 13) else "numpy"
TYPED = """
import hurstle
paths = hurstle.simulate("fbm", hurst=0.1, seed=1)
reveal_type(paths)
hurstle.diff(paths, d=0.4, warmup="never")
"""


def run(*words, status=0, **variables):
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment = inherited | {name: str(value) for name, value in variables.items()}
    result = subprocess.run(words, env=environment, capture_output=True, text=True)
    assert result.returncode == status, (result.stdout + result.stderr)[-8000:]
    return result.stdout + result.stderr


def new_environment(folder, *requirements):
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin/python", "-m", "pip", "install", *requirements)
    return folder / "bin"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HURSTLE_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """`build` makes the sdist, and then the wheel from that."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-P", "-m", "build", "--outdir", folder, ROOT)
    (path,) = folder.glob("*.whl")
    return path


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory, wheel):
    folder = tmp_path_factory.mktemp("wheel")
    return new_environment(folder, f"{wheel}[cuda]", OLDEST_NUMPY, "pytest", "mypy")


@pytest.fixture(scope="module")
def from_git(tmp_path_factory):
    return new_environment(tmp_path_factory.mktemp("git"), f"git+{ROOT.as_uri()}")


@pytest.fixture(params=["from_wheel", "from_git"])
def programs(request):
    return request.getfixturevalue(request.param)


def test_the_readmes_example(programs):
    example = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    printed = run(programs / "python", "-c", example + "print(hurstle.__file__)").split()
    assert printed[0] == example.split()[-1]
    assert Path(printed[1]).is_relative_to(programs.parent)


def test_the_command_agrees_with_the_package(programs):
    run(programs / "hurstle", "simulate", "fbm", "hurst=0.1", "--seed", "1", "-o", "paths.npy")
    script = (
        "import hurstle, numpy\n"
        "print((numpy.load('paths.npy') == hurstle.simulate('fbm', hurst=0.1, seed=1)).sum())"
    )
    assert run(programs / "python", "-c", script) == "1025\n"


def test_one_wheel_serves_every_python_and_holds_only_the_product(wheel):
    assert "-cp311-abi3-" in wheel.name
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if ".dist-info/" not in name]
    files = {re.sub(r".*\.data/", "", name) for name in names if not name.endswith("/")}
    paths = (path.relative_to(ROOT / "python") for path in (ROOT / "python/hurstle").rglob("*.*"))
    source = {str(path) for path in paths if "__pycache__" not in path.parts}
    assert files == source | {"hurstle/_core.abi3.so", "scripts/hurstle"}


def test_the_package_works_on_the_oldest_numpy(from_wheel):
    topics = ["arrays", "diff", "measure", "pipeline", "stage"]
    files = [ROOT / f"tests/python/test_{topic}.py" for topic in topics]
    words = ["-B", "-m", "pytest", "-p", "no:cacheprovider", *files]
    text = run(from_wheel / "python", *words, HURSTLE_COMMAND=from_wheel / "hurstle")
    assert " passed" in text


def test_a_users_type_checker_sees_the_types(from_wheel):
    text = run(from_wheel / "mypy", "--strict", "-c", TYPED, status=1)
    assert 'Revealed type is "numpy.ndarray' in text
    assert 'Argument "warmup"' in text and "Found 1 error" in text


def test_the_command_compiles_with_the_cuda_extra(from_wheel):
    words = ["compile", ROOT / "examples/sobel/sobel.c", "--checks", "all", "--emit", "ptx"]
    text = run(from_wheel / "hurstle", *words, LD_DEBUG="files")
    assert ".entry" in text
    assert re.search(rf"calling init: {re.escape(str(from_wheel))}/.*/libnvrtc\.so\.13", text)


def test_the_package_knows_where_the_cuda_extra_puts_each_compiler(from_wheel):
    script = "from hurstle._interop import cuda; print(*cuda.WHEEL_COMPILERS)"
    (packages,) = from_wheel.parent.glob("lib/python*/site-packages")
    names = run(from_wheel / "python", "-c", script).split()
    assert [(packages / name).exists() for name in names] == [True, True]
