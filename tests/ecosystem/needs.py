"""What is missing is skipped, unless HURSTLE_TEST_REQUIRE lists it."""

import importlib.util
import os
import sys

import pytest

REQUIRED = os.environ.get("HURSTLE_TEST_REQUIRE", "").split(",")
# Open MPI otherwise refuses root and a machine of one core, and listens beyond loopback.
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_plm": "isolated",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}


def need(is_there, what, group="ecosystem"):
    if is_there:
        return
    if group in REQUIRED:
        pytest.fail(f"there is no {what}")
    pytest.skip(f"there is no {what}", allow_module_level=True)


def need_modules(*names):
    for name in names:
        if name == "jax" and sys.version_info < (3, 12):
            pytest.skip("JAX 0.11 needs Python 3.12", allow_module_level=True)
        need(importlib.util.find_spec(name), f"{name}, which 'make test-ecosystem' installs")
