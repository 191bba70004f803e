"""The examples in the manual."""

import re
from pathlib import Path

import pytest
from needs import need_modules

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.filterwarnings("ignore:This DataLoader will")
@pytest.mark.parametrize(
    ("page", "modules"), [("learning.md", ["torch", "sklearn"]), ("clusters.md", ["dask"])]
)
def test_the_examples_run(page, modules):
    need_modules(*modules)
    text = (ROOT / "docs" / page).read_text()
    code = "".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL))
    assert "assert " in code
    exec(compile(code, page, "exec"), {})
