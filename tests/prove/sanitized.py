"""How kernels fail under gcc's sanitizers and a race check. It uses nothing of the library."""

import os
import re
import subprocess
from collections import namedtuple
from pathlib import Path

HERE = Path(__file__).resolve().parent
UNDEFINED = "signed-integer-overflow,integer-divide-by-zero,shift,bounds,float-cast-overflow"
BUILDS = {
    "checked": [f"-fsanitize=address,{UNDEFINED}", "-fno-sanitize-recover=all", "-g1"],
    "watched": ["-fsanitize=thread", "--param=tsan-instrument-func-entry-exit=0"],
}
WRAPS = [f"-Wl,--wrap=__asan_report_{way}{size}" for way in ("load", "store") for size in "1248"]

# `failures` has a (kind, line) for each, and `clean` counts the runs that came to their end.
Outcome = namedtuple("Outcome", "failures clean")
Parameter = namedtuple("Parameter", "is_const type name extents")


def signature(source):
    name, text = re.search(r"HST_STAGE void (\w+)\((.*?)\)\s*\{", source, re.S).groups()
    parts = (re.fullmatch(r"\s*(const )?(\w+) (\w+)(.*)", part) for part in text.split(","))
    return name, [Parameter(bool(p[1]), p[2], p[3], re.findall(r"\[(.*?)\]", p[4])) for p in parts]


def kind_of(type_name):
    if type_name in ("float", "double"):
        return "WATCH_FLOAT"
    if type_name == "bool":
        return "WATCH_BOOL"
    return "WATCH_UNSIGNED" if type_name.startswith(("u", "size_t")) else "WATCH_SIGNED"


def with_first_indices_checked(function):
    """UBSan leaves a parameter's first index to ASan, which cannot see into a larger array."""
    header, body = function.groups()
    for name, extent, inner in re.findall(r"(\w+)\[([^\]]*)\](\[)?", header):
        if not inner and header.startswith("HST_STAGE"):
            continue
        for use in reversed(list(re.finditer(rf"\b{name}\[", body))):
            end, depth = use.end(), 1
            while depth := depth + {"[": 1, "]": -1}.get(body[end], 0):
                end += 1
            index = f"WATCH_INDEX({body[use.end() : end]}, {extent})"
            body = body[: use.end()] + index + body[end:]
    return header + body


def instrumented(source, number, build):
    """The kernel with its loops reporting, its lines in place, and names that are its own."""
    text = source.replace("#include <hurstle/stage.h>", "").replace("HST_ADD(", "WATCH_ADD(")
    text = re.sub(r"\bwhile \(", "while (watch_round(), ", text)
    text = re.sub(r"(?<!HST_PARALLEL )\bfor \(([^;]*);", r"for (\1; watch_round(),", text)
    text = re.sub(r"HST_PARALLEL for \(([^;]*);", r"HST_PARALLEL for (\1; watch_iteration(),", text)
    text = re.sub(r"^    HST_PARALLEL", "    watch_nest();", text, flags=re.M)
    function = re.compile(r"^((?:static|HST_STAGE) [^\n]*\))(\n\{.*?^\})", re.M | re.S)
    text = function.sub(with_first_indices_checked, text)
    text = text.replace("+(", "WATCH_WHOLE(")
    # gcc folds an overflow of constants without a word to UBSan.
    text = re.sub(r"\b\d{5,}\b(?![.\]])", r"(*(volatile __typeof__(\g<0>)[]){\g<0>})", text)
    names = re.findall(r"^(?:static|HST_STAGE) [\w ]*?(\w+)[(\[]", text, re.M)
    names += re.findall(r"^typedef .* (\w+);", text, re.M)
    for name in set(names):
        text = re.sub(rf"\b{name}\b", f"{name}_{build}_{number}", text)
    return f'#line 1 "kernel_{number}"\n{text}\n'


def launcher(source, number):
    name, parameters = signature(source)
    extents = " ".join(extent for p in parameters for extent in p.extents)
    scalars = [p for p in parameters if not p.extents]
    lines = []
    for position, p in enumerate(scalars):
        in_extent = int(bool(re.search(rf"\b{p.name}\b", extents)))
        value = f"watch_scalar({position}, {kind_of(p.type)}, sizeof({p.type}), {in_extent})"
        lines.append(f"{p.type} {p.name} = {value};")
    for p in parameters:
        if p.extents:
            count = " * ".join(f"watch_extent({extent})" for extent in p.extents)
            rest = f"{kind_of(p.type)}, sizeof({p.type}), {int(not p.is_const)}"
            lines.append(f"void *{p.name} = watch_array({count}, {rest});")
    types = ", ".join("void *" if p.extents else p.type for p in parameters)
    builds = [f"{name}_{build}_{number}" for build in BUILDS]
    lines.append(
        f"(watched_ ? {builds[1]} : {builds[0]})({', '.join(p.name for p in parameters)});"
    )
    declarations = "".join(f"void {build}({types});\n" for build in builds)
    body = "\n".join(lines)
    text = f"{declarations}static void launch_{number}(bool watched_)\n{{\n{body}\n}}\n"
    return text, f"{{{number}, {len(scalars)}, launch_{number}}},\n"


def build_program(sources, folder):
    gcc = ["gcc", "-O0", "-w", "-ffp-contract=off", f"-I{HERE}", f"-I{HERE.parents[1]}/include"]
    opening = '#include "watch.h"\n'
    for build, flags in BUILDS.items():
        kernels = (instrumented(source, i, build) for i, source in enumerate(sources))
        (folder / f"{build}.c").write_text(opening + "".join(kernels))
        subprocess.run([*gcc, *flags, "-c", f"{build}.c"], cwd=folder, check=True)
    launchers, rows = zip(*(launcher(source, i) for i, source in enumerate(sources)), strict=True)
    table = f"const watch_kernel watch_kernels[] = {{\n{''.join(rows)}{{0}}}};\n"
    (folder / "launch.c").write_text(opening + "".join(launchers) + table)
    subprocess.run([*gcc, "-c", "launch.c"], cwd=folder, check=True)
    subprocess.run([*gcc, "-O1", "-c", HERE / "watch.c"], cwd=folder, check=True)
    objects = ["checked.o", "watched.o", "launch.o", "watch.o"]
    link = ["gcc", "-no-pie", "-fsanitize=address", *objects, *WRAPS, "-lm", "-o", "kernels"]
    subprocess.run(link, cwd=folder, check=True)
    return folder / "kernels"


def run_kernels(sources, folder):
    program = build_program(sources, folder)
    options = "detect_leaks=0:handle_segv=0:redzone=256:quarantine_size_mb=1:malloc_context_size=0"
    environment = {**os.environ, "ASAN_OPTIONS": options}
    result = subprocess.run([program], env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-200:] + result.stderr
    reports = [line.split() for line in result.stdout.splitlines()]
    addresses = [hex(int(place)) for _, kind, place in reports if kind == "address"]
    lookup = ["addr2line", "-e", program, "0", *addresses]
    places = iter(subprocess.check_output(lookup, text=True).splitlines()[1:])
    failures = [set() for _ in sources]
    clean = {}
    for number, kind, place in reports:
        if kind == "clean":
            clean[int(number)] = int(place)
        elif kind == "address":
            # Within HST_ADD the place is the header's, and the kernel's line is not known.
            found = re.search(r"kernel_\d+:(\d+)", next(places))
            failures[int(number)].add(("index", int(found[1]) if found else None))
        else:
            failures[int(number)].add((kind, int(place)))
    return [Outcome(failures[i], clean[i]) for i in range(len(sources))]
