"""The package is on PYTHONPATH, and HURSTLE_COMMAND is the command that it must agree with."""

import functools
import os
import shutil
import subprocess

import hurstle
import pytest

pytest.register_assert_rewrite("front_ends")

COMMAND = os.path.abspath(os.environ.get("HURSTLE_COMMAND", "build/hurstle"))
REQUIRED = os.environ.get("HURSTLE_TEST_REQUIRE", "").split(",")
SKIPPED = 77


@functools.cache
def why_unusable(kind):
    entry = next(each for each in hurstle.devices() if each.kind == kind)
    return entry.reason or (None if entry.has_compiler else entry.compiler)


def usable(kind):
    if reason := kind != "cpu" and why_unusable(kind):
        (pytest.fail if kind in REQUIRED else pytest.skip)(reason)
    return kind


@pytest.fixture(params=["cpu", "cuda", "opencl"])
def device(request):
    return usable(request.param)


@pytest.fixture(params=["cuda", "opencl"])
def gpu(request):
    return usable(request.param)


@pytest.fixture(params=["cpu", "cuda"])
def cpu_or_cuda(request):
    """For what is the same on OpenCL, where PoCL takes seconds to compile each kernel."""
    return usable(request.param)


@pytest.fixture
def solver():
    if not shutil.which("z3"):
        pytest.skip("there is no z3")


@pytest.fixture
def cuda():
    return usable("cuda")


@pytest.fixture
def command():
    def run(*words):
        result = subprocess.run([COMMAND, *map(str, words)], capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "error::RuntimeWarning")
    config.addinivalue_line("filterwarnings", "ignore:.*ADF passes:RuntimeWarning")
    config.addinivalue_line("filterwarnings", "error::pytest.PytestUnraisableExceptionWarning")


def pytest_sessionfinish(session, exitstatus):
    """A run in which every test was skipped must not look like a pass."""
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus == 0 and not outcomes.get("passed"):
        session.exitstatus = SKIPPED
