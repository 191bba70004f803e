"""The check on which folder may include from which."""

from pathlib import Path

import layers
import pytest

HEADERS = ["include/hurstle.h", "src/base/error.h", "src/device/cpu/pool.h", "cli/report.h"]
HEADERS += ["cli/csv/table.h"]


@pytest.mark.parametrize(
    ("file", "include", "allowed"),
    [
        ("src/device/a.c", '"base/error.h"', True),
        ("src/device/cpu/a.c", '"pool.h"', True),
        ("src/base/a.c", "<hurstle.h>", True),
        ("src/base/a.c", "<stdio.h>", True),
        ("cli/csv/a.c", '"report.h"', True),
        ("tests/a.c", '"device/cpu/pool.h"', True),
        ("src/base/a.c", '"device/cpu/pool.h"', False),
        ("src/base/a.c", '"../device/cpu/pool.h"', False),
        ("src/device/a.cl", '"../../cli/report.h"', False),
        ("src/unlisted/a.c", "<stdio.h>", False),
        ("cli/a.c", '"base/error.h"', True),
        ("cli/a.c", "<device/cpu/pool.h>", False),
        ("python/binding/a.c", '"base/error.h"', False),
        ("examples/a.c", '"../src/base/error.h"', False),
        ("python/binding/a.c", '"../../cli/csv/table.h"', False),
        ("include/a.h", '"base/error.h"', False),
    ],
)
def test_includes(tmp_path, file, include, allowed):
    for name in [*HEADERS, file]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / file).write_text(f"#include {include}\n")
    assert len(list(layers.faults(tmp_path.resolve(), [Path(file)]))) == (not allowed)
