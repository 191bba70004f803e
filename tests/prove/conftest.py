import shutil

import pytest

pytest.register_assert_rewrite("verifying")
SKIPPED = 77


@pytest.fixture(autouse=True)
def on_its_own(tmp_path, monkeypatch):
    """Each test has its own folder and cache, so every proof in it is made afresh."""
    if not shutil.which("z3"):
        pytest.skip("z3 is not installed")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HURSTLE_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("HURSTLE_SOLVER", raising=False)


def pytest_sessionfinish(session, exitstatus):
    """A run in which every test was skipped must not look like a pass."""
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus == 0 and not outcomes.get("passed"):
        session.exitstatus = SKIPPED
