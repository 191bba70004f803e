"""HURSTLE_COMMAND is the command under test, and HURSTLE_TEST_DEVICE limits the run to a device."""

import functools
import json
import os

import pytest

pytest.register_assert_rewrite("command")
from command import run  # noqa: E402

ONLY = os.environ.get("HURSTLE_TEST_DEVICE")
SKIPPED = 77


@functools.cache
def why_unusable(kind):
    entry = next(e for e in json.loads(run("devices", "--json").stdout) if e["kind"] == kind)
    if not entry["available"]:
        return entry["reason"]
    return None if kind == "cpu" or entry["has_compiler"] else entry["compiler"]


def is_required(kind):
    return kind in os.environ.get("HURSTLE_TEST_REQUIRE", "").split(",")


@pytest.fixture(params=[ONLY] if ONLY else ["cpu", "cuda", "opencl"])
def device(request):
    reason = request.param != "cpu" and why_unusable(request.param)
    if reason and is_required(request.param):
        pytest.fail(reason)
    if reason:
        pytest.skip(reason)
    return request.param


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pytest_sessionstart():
    """Skips before the tests are imported, which takes seconds."""
    if ONLY not in (None, "cpu") and not is_required(ONLY) and why_unusable(ONLY):
        pytest.exit(f"skipped: {why_unusable(ONLY)}", SKIPPED)


def pytest_collection_modifyitems(items):
    if ONLY not in (None, "cpu"):
        items[:] = [item for item in items if "device" in item.fixturenames]


def pytest_sessionfinish(session, exitstatus):
    """A run in which every test was skipped must not look like a pass."""
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus == 0 and not outcomes.get("passed"):
        session.exitstatus = SKIPPED
