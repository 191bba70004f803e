"""A contender's fault costs its own cell and no more, and a bar is met only when measured."""

import os
import signal
from contextlib import closing
from dataclasses import replace

import pytest
from suite import bars, command_line, report, tables
from suite.jobs import DiffJob, PathJob
from suite.machine import Machine, package
from suite.rivals import numpy_scipy
from suite.timing import Contender, Failure, Timing
from suite.worker import Worker

JOB = PathJob("fgn", 256, 256)
SOUND = Contender("sound", "sound", numpy_scipy.paths)


def writes_nothing(*arguments):
    return replace(numpy_scipy.paths(*arguments), run=lambda: None)


def raises_when_timed(*arguments):
    trial = numpy_scipy.paths(*arguments)
    runs = [trial.run]
    return replace(trial, run=lambda: runs.pop()())


def is_not_installed(*_):
    package("no_such_rival")


def dies(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def hangs(*_):
    signal.pause()


@pytest.mark.parametrize(
    ("prepare", "kind", "reason"),
    [
        (writes_nothing, "wrong", "unwritten"),
        (raises_when_timed, "failed", "IndexError"),
        (is_not_installed, "absent", "no_such_rival"),
        (dies, "failed", "status -9"),
    ],
)
def test_a_fault_is_reported_in_place_of_a_time(tmp_path, prepare, kind, reason):
    contenders = [SOUND, Contender("faulty", "faulty", prepare), replace(SOUND, name="later")]
    with closing(Worker(Machine(tmp_path, None))) as worker:
        results, _ = worker.measure(JOB, contenders, 0.01)
    assert isinstance(results["sound"], Timing)
    assert isinstance(results["later"], Timing)
    assert results["faulty"].kind == kind
    assert reason in results["faulty"].reason


def test_a_hang_is_stopped(tmp_path):
    with closing(Worker(Machine(tmp_path, None), limit=0.2)) as worker:
        results, fatal = worker.measure(JOB, [Contender("stuck", "stuck", hangs)], 0.01)
    assert fatal == ["stuck"]
    assert "stopped" in results["stuck"].reason


@pytest.mark.parametrize(
    ("measure", "cells", "verdict"),
    [
        ("speed", [Timing(1), Timing(2), Timing(9)], "met"),
        ("speed", [Timing(1), Timing(9), Timing(1.9)], "missed"),
        ("time", [Timing(2), Timing(1), Timing(9)], "met"),
        ("time", [Timing(2.1), Timing(1), Timing(9)], "missed"),
        ("speed", [Timing(1), Timing(9), Failure("failed", "")], "not measured"),
        ("speed", [Failure("absent", ""), Timing(9), Timing(9)], "not measured"),
        ("speed", [Failure("wrong", ""), Timing(9), Timing(9)], "missed"),
    ],
)
def test_a_bar_is_judged_against_the_fastest_rival(measure, cells, verdict):
    bar = bars.Bar("work", "table", ["row"], "ours", ["one", "two"], "both", measure, 2)
    results = {"row": dict(zip(["ours", "one", "two"], cells, strict=True))}
    assert bar.judge(results)[1] == verdict
    assert replace(bar, rows=["row", "not run"]).judge(results)[1] != "met"


def test_every_bar_names_cells_that_are_run():
    by_key = {table.key: table for table in tables.all_tables(1, 16)}
    for bar in bars.main_bars(same_card=True) + bars.further_bars(16, avx512=True):
        table = by_key[bar.table]
        shares = {contender.name: contender.share for contender in table.contenders}
        for row in bar.rows:
            job = table.rows[row]
            for name in [bar.ours, *bar.rivals]:
                assert shares[name] is None or shares[name](job) > 0


def test_cells_show_their_unit_and_mark_a_scaled_time():
    table = tables.Table("key", "title", "heading", "ms", {}, [], with_errors=True)
    job = DiffJob(10**8, 10)
    assert report.cell(table, job, Timing(1.5, error=2e-16, share=0.1)) == "1,500† (2e-16)"
    assert report.cell(replace(table, unit="G samples/s"), job, Timing(0.001)) == "100"
    assert report.cell(replace(table, unit="GB/s"), job, Timing(0.5)) == "1.60"


def test_tables_and_contenders_are_picked_apart():
    def pick(keys, only, skip=()):
        return [key for key in keys if command_line.picked(key, keys, only, skip)]

    assert pick(command_line.TABLE_KEYS, ["gpu-fgn", "ours"]) == ["gpu-fgn-f32", "gpu-fgn-f64"]
    assert pick(command_line.TABLE_KEYS, ["ours"]) == command_line.TABLE_KEYS
    assert pick(command_line.CONTENDER_KEYS, ["cpu"]) == command_line.CONTENDER_KEYS
    assert pick(command_line.CONTENDER_KEYS, ["cufft"], ["naive"]) == [
        "cufft-batches",
        "cufft-tuned",
    ]


@pytest.mark.parametrize("arguments", [["--only", "gpus"], ["--scale", "nan"], []])
def test_bad_options_are_refused(tmp_path, capsys, arguments):
    with pytest.raises(SystemExit) as stop:
        command_line.main([*arguments, "--build", str(tmp_path)])
    assert stop.value.code == 2
    assert (arguments[-1] if arguments else "libhurstle.so") in capsys.readouterr().err
