"""HURSTLE_LANG_PROBE is the program that probe.c builds."""

import pytest

pytest.register_assert_rewrite("running")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
