"""Running a stage in the interpreter, and as gcc builds it."""

import os
import resource
import struct
import subprocess
from math import prod
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FINISHED, FAULT, REFUSED = 0, 1, 2
# -fno-builtin leaves <math.h> to libm, whose rounding can differ from that of gcc's folding.
FLAGS = ["-O0", "-fno-builtin", "-ffp-contract=off", "-w", f"-I{ROOT / 'include'}"]
SANITIZE = ["-fsanitize=undefined,float-cast-overflow,bounds-strict", "-fno-sanitize-recover=all"]


def cap():
    """A sanitizer cannot run under a cap on memory, and takes many times as long."""
    if not os.environ.get("HURSTLE_TEST_SANITIZERS"):
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


def probe(source, *words):
    """The exit status and the output of parsing `source`, which is saved as s.c."""
    Path("s.c").write_bytes(source if isinstance(source, bytes) else source.encode())
    command = [os.environ["HURSTLE_LANG_PROBE"], "s.c", *words]
    result = subprocess.run(command, capture_output=True, timeout=120, check=False, preexec_fn=cap)
    assert result.returncode in (FINISHED, FAULT, REFUSED) and not result.stderr, result
    return result.returncode, result.stdout.decode(errors="replace")


def layout(program, arguments):
    return "=" + "".join(f"{prod(p.shape(arguments))}{p.type.code}" for p in program.parameters)


def pack(program, arguments):
    values = [arguments[p.name] if p.extents else [arguments[p.name]] for p in program.parameters]
    return struct.pack(layout(program, arguments), *(item for row in values for item in row))


def unpack(program, arguments, data):
    """The outputs, by name."""
    items = iter(struct.unpack(layout(program, arguments), data))
    rows = {p: [next(items) for _ in range(prod(p.shape(arguments)))] for p in program.parameters}
    return {p.name: row for p, row in rows.items() if p.is_output}


def interpret(program, arguments):
    """The exit status, the message and the outputs."""
    Path("in.bin").write_bytes(pack(program, arguments))
    status, message = probe(program.source, program.name, "in.bin", "out.bin")
    assert status != REFUSED, message
    return status, message, unpack(program, arguments, Path("out.bin").read_bytes())


def runner(program):
    lines = [f'if (strcmp(argv[1], "{program.name}") == 0) {{']
    for p in program.parameters:
        extents = "".join(f"[{extent}]" for extent in p.extents)
        lines.append(f"{p.type.spelling} {p.name}{extents}; take(&{p.name}, sizeof {p.name});")
    lines.append(f"{program.name}({', '.join(p.name for p in program.parameters)});")
    lines += [f"fwrite(&{p.name}, sizeof {p.name}, 1, stdout);" for p in program.parameters]
    return "\n".join([*lines, "}"])


class Reference:
    """One executable, under UBSan, that has all the programs."""

    def __init__(self, programs, folder):
        self.path = folder / "reference"
        text = [
            *dict.fromkeys(program.source for program in programs),
            "#include <stdio.h>\n#include <string.h>",
            "static void take(void *to, size_t size) { assert(fread(to, size, 1, stdin) == 1); }",
            "int main(int argc, char **argv) {",
            *(runner(program) for program in programs),
            "}",
        ]
        (folder / "reference.c").write_text("\n".join(text))
        command = ["gcc", *FLAGS, *SANITIZE, folder / "reference.c", "-o", self.path, "-lm"]
        subprocess.run(command, check=True)

    def run(self, program, arguments):
        """The outputs, or None, and what the sanitizer or an assertion said."""
        data = pack(program, arguments)
        result = subprocess.run(
            [self.path, program.name], input=data, capture_output=True, timeout=60, check=False
        )
        outputs = None if result.returncode else unpack(program, arguments, result.stdout)
        return outputs, result.stderr.decode()
