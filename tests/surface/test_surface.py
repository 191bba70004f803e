"""Holds what is public to the lists in promised/, so that it never changes by accident."""

import difflib
import re
import struct
from pathlib import Path

import of_command
import of_headers
import of_package
import pytest

HERE = Path(__file__).resolve().parent
only_on_64_bits = pytest.mark.skipif(struct.calcsize("P") != 8, reason="pointers are not 64-bit")


def assert_as_promised(name, lines, folder):
    found = [f"{line}\n" for line in lines]
    promised = HERE / "promised" / name
    before = promised.read_text().splitlines(keepends=True)
    if found != before:
        (folder / name).write_text("".join(found))
        changes = "".join(difflib.unified_diff(before, found, "promised", "found", n=0))
        advice = "If nothing is lost, and what is new is to be kept for good:"
        pytest.fail(f"{changes}\n{advice}\ncp {folder / name} {promised}", pytrace=False)


@only_on_64_bits
def test_the_constants_layouts_and_prototypes(tmp_path):
    assert_as_promised("headers.txt", of_headers.lines(tmp_path), tmp_path)


def test_the_flags_and_the_keys_of_results(tmp_path):
    assert_as_promised("command.txt", of_command.lines(tmp_path), tmp_path)


def test_the_models_with_their_components_and_defaults(tmp_path):
    assert_as_promised("models.txt", of_command.models(), tmp_path)


def test_the_python_signatures(tmp_path):
    assert_as_promised("package.txt", of_package.lines(), tmp_path)


def growing_structs():
    return {name: each for name, each in of_headers.structs().items() if each[0] == "size_t size"}


@only_on_64_bits
def test_no_struct_that_grows_ends_in_padding(tmp_path):
    """A member added there would be inside an older caller's size, and hold its stray bytes."""
    statements = []
    for name, members in growing_structs().items():
        last = of_headers.member_name(members[-1])
        end = f"offsetof({name}, {last}) + sizeof((({name} *)0)->{last})"
        statements.append(f'printf("{name} %zu\\n", sizeof({name}) - ({end}));')
    assert of_headers.printed(statements, tmp_path) == [f"{name} 0" for name in growing_structs()]


def test_each_struct_that_grows_is_tried_at_other_sizes():
    tried = re.findall(r"SIZED\((hst_\w+),", (HERE / "test_growth.c").read_text())
    assert set(tried) == set(growing_structs())
