"""The examples in the README and the manual."""

import re
from pathlib import Path

import hurstle
import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_run_and_print_what_they_say(page, capsys, solver):
    code = "".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))
    assert "hurstle.simulate" in code
    exec(compile(code, page, "exec"), {})
    for promised in re.findall(r"^print\(.*\)  # (.*)", code, re.MULTILINE):
        assert promised in capsys.readouterr().out.splitlines()


def test_every_public_name_has_a_docstring_of_its_own():
    for name in hurstle.__all__:
        text = getattr(hurstle, name).__doc__
        assert text and not text.startswith(f"{name}("), name
