"""HURSTLE_BUILD is the build folder, and the package is on PYTHONPATH."""

import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parents[1] / "ecosystem"))
pytest.register_assert_rewrite("reader")
SKIPPED = 77


def pytest_configure(config):
    config.addinivalue_line("markers", "ecosystem: needs what 'make test-ecosystem' installs")
    config.addinivalue_line("filterwarnings", "error::RuntimeWarning")
    config.addinivalue_line("filterwarnings", "ignore:This DataLoader will")


def pytest_sessionfinish(session, exitstatus):
    """A run in which every test was skipped must not look like a pass."""
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus == 0 and not outcomes.get("passed"):
        session.exitstatus = SKIPPED
