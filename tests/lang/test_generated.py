"""The interpreter against gcc, on random programs. HURSTLE_LANG_SEEDS=a:b tries other seeds."""

import os
import random
import re

from programs import generate
from running import FAULT, FINISHED, REFUSED, Reference, interpret, probe

SEEDS = range(*map(int, os.environ.get("HURSTLE_LANG_SEEDS", "0:30").split(":")))
SIZES = [(1, 1), (3, 5), (2, 7)]


def test_defined_programs_give_what_gcc_gives(tmp_path):
    programs = [generate(seed) for seed in SEEDS]
    reference = Reference(programs, tmp_path)
    distinct = set()
    for program in programs:
        for seed, (h, w) in enumerate(SIZES):
            arguments = program.arguments(seed, h, w)
            expected, complaint = reference.run(program, arguments)
            assert expected, (program.name, complaint)
            status, message, outputs = interpret(program, arguments)
            assert status == FINISHED, message
            assert outputs == expected, program.name
            distinct.update(value for row in outputs.values() for value in row)
    assert len(distinct) > 4 * len(programs)


def test_what_the_sanitizer_finds_the_interpreter_finds(tmp_path):
    """Not the reverse: UBSan sees no races or unset reads, and gcc folds some overflows away."""
    programs = [generate(seed, risk=0.02) for seed in SEEDS]
    reference = Reference(programs, tmp_path)
    counts = {"both finish": 0, "both fail": 0, "only the interpreter fails": 0}
    for program in programs:
        for seed, (h, w) in enumerate(SIZES):
            arguments = program.arguments(seed, h, w)
            expected, complaint = reference.run(program, arguments)
            status, _, outputs = interpret(program, arguments)
            if status == FINISHED:
                assert repr(outputs).replace("-0.0", "0.0") == repr(expected).replace(
                    "-0.0", "0.0"
                ), (program.name, complaint)
                counts["both finish"] += 1
            else:
                assert status == FAULT
                counts["only the interpreter fails" if expected else "both fail"] += 1
    assert min(counts["both finish"], counts["both fail"]) > len(programs) // 4, counts


def test_damaged_programs_are_parsed_or_refused_with_a_position():
    refused = 0
    for seed in SEEDS:
        rng = random.Random(seed)
        tokens = re.findall(r"\w+|\n|\S", generate(seed).source.split("\n", 1)[1])
        words = re.findall(r"[\w.]+|[-+<>=!&|*^]+|\n|\S", generate(seed).source.split("\n", 1)[1])
        for _ in range(10):
            damaged = list(words)
            at = rng.randrange(len(damaged))
            damaged[at : at + rng.randint(0, 2)] = rng.sample(tokens, rng.randint(0, 2))
            status, message = probe("#include <hurstle/stage.h>\n" + " ".join(damaged))
            assert status == FINISHED or re.match(r"s\.c:\d+:\d+: error: .*\n.*\n.*\^", message)
            refused += status == REFUSED
    assert len(SEEDS) < refused < 10 * len(SEEDS)
