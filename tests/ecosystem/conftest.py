"""The package is on PYTHONPATH, and HURSTLE_COMMAND is the command."""

import importlib

import pytest

SKIPPED = 77


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["torch-cpu", "torch-cuda", "jax-cpu", "jax-cuda"])
def fw(request):
    """A framework on a device."""
    return importlib.import_module("frameworks").framework(request.param)


def pytest_sessionfinish(session, exitstatus):
    """A run in which every test was skipped must not look like a pass."""
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    is_quiet = exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
    if is_quiet and not outcomes.get("passed"):
        session.exitstatus = SKIPPED
