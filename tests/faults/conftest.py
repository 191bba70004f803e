"""HURSTLE_COMMAND is the command, and HURSTLE_FAULTY_COMMAND its build in which calls can fail."""

import pytest

pytest.register_assert_rewrite("sweeping")
SKIPPED = 77


@pytest.fixture(autouse=True)
def on_its_own(tmp_path, monkeypatch):
    """Each test has its own folder, cache and TMPDIR, so all that a command leaves can be seen."""
    monkeypatch.chdir(tmp_path)
    for variable, name in (("HURSTLE_CACHE", "cache"), ("TMPDIR", "temporary")):
        (tmp_path / name).mkdir(mode=0o700)
        monkeypatch.setenv(variable, str(tmp_path / name))


def pytest_sessionfinish(session, exitstatus):
    """A run in which every test was skipped must not look like a pass."""
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus == 0 and not outcomes.get("passed"):
        session.exitstatus = SKIPPED
