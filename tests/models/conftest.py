"""The command's fixtures, and `simulate`, which runs a test in both precisions."""

import importlib.util
import sys
from pathlib import Path

import numpy as np
import pytest

CLI_TESTS = Path(__file__).resolve().parents[1] / "cli"
sys.path.append(str(CLI_TESTS))
spec = importlib.util.spec_from_file_location("cli_fixtures", CLI_TESTS / "conftest.py")
shared = importlib.util.module_from_spec(spec)
spec.loader.exec_module(shared)
from command import array_from  # noqa: E402

device = shared.device
in_own_folder = shared.in_own_folder
pytest_sessionstart = shared.pytest_sessionstart
pytest_collection_modifyitems = shared.pytest_collection_modifyitems
pytest_sessionfinish = shared.pytest_sessionfinish


@pytest.fixture(params=["f32", "f64"])
def simulate(request, device):
    """simulate("gbm sigma=0.3 --steps 1") gives 200,000 seeded paths, as doubles."""

    def paths(*words):
        defaults = f"--paths 200000 --seed 1 --dtype {request.param} --device {device}"
        return array_from("simulate", defaults, *words).astype(np.float64)

    return paths
