"""What is missing is skipped, unless HURSTLE_TEST_REQUIRE lists it."""

import importlib.util
import os

import pytest

REQUIRED = os.environ.get("HURSTLE_TEST_REQUIRE", "").split(",")


def need(is_there, what, group="ecosystem"):
    if is_there:
        return
    if group in REQUIRED:
        pytest.fail(f"there is no {what}")
    pytest.skip(f"there is no {what}", allow_module_level=True)


def need_modules(*names):
    for name in names:
        need(importlib.util.find_spec(name), f"{name}, which 'make test-ecosystem' installs")
