"""The C API as lines of text: what the headers declare, laid out by the compiler."""

import re
import subprocess
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"


def source():
    """Stage C's header is a language, with tests of its own."""
    headers = sorted(path for path in INCLUDE.rglob("*.h") if path.name != "stage.h")
    return re.sub(r"/\*.*?\*/", "", "".join(map(Path.read_text, headers)), flags=re.DOTALL)


def one_line(text):
    return " ".join(text.split())


def structs():
    """The declarations of each struct's members, by name."""
    found = re.findall(r"typedef struct (\w+) \{(.*?)\}", source(), re.DOTALL)
    return {name: [one_line(each) for each in body.split(";")[:-1]] for name, body in found}


def member_name(declaration):
    return re.search(r"(\w+)(\[.*\]|\)\(.*\))?$", declaration)[1]


def functions():
    """Callbacks too. The names of arguments are no part of the promise."""
    pattern = r"^(?:HST_API|typedef|static inline) ([^;({]*)\(([^)]*)\)"
    for head, arguments in re.findall(pattern, source(), re.MULTILINE):
        types = [re.sub(r"(?<=[ *])\w+$", "", one_line(each)) for each in arguments.split(",")]
        yield f"{one_line(head)}({', '.join(each.strip() for each in types)})"


def constants():
    """Each name, with its enumeration's if that has one."""
    for kind, body in re.findall(r"\benum (\w+ )?\{(.*?)\}", source(), re.DOTALL):
        yield from ((kind, name) for name in re.findall(r"(\w+)[^,]*", body))
    yield from (("", name) for name in re.findall(r"#define (HST_\w+) [\d(]", source()))


def printed(statements, folder):
    """The lines from a C program that is made of these statements."""
    body = "\n".join(statements)
    program = folder / "layout"
    text = f"#include <hurstle.h>\n#include <stdio.h>\nint main(void)\n{{\n{body}\n}}\n"
    subprocess.check_output(["cc", f"-I{INCLUDE}", "-xc", "-", "-o", program], input=text.encode())
    return subprocess.check_output([program], text=True).splitlines()


def lines(folder):
    statements = [
        f'printf("{kind}{name} = %.15g\\n", (double){name});' for kind, name in constants()
    ]
    for name, members in structs().items():
        statements.append(f'printf("{name} has %zu bytes\\n", sizeof({name}));')
        statements += [
            f'printf("{name} at %zu: {member}\\n", offsetof({name}, {member_name(member)}));'
            for member in members
        ]
    return [*printed(statements, folder), *functions()]
