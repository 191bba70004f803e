"""simulate and pipelines with a model in Stage C."""

import os
import pickle
from pathlib import Path

import hurstle
import numpy as np
import pytest
from hurstle._simulation.job import Job
from numpy.testing import assert_array_equal

SOURCE = """#include <hurstle/stage.h>
HST_MODEL void drift(hst_real x[2], const hst_real dw[1], hst_real t, hst_real dt, hst_real rate)
{
    x[0] += dw[0];
    x[1] += SCALE * rate * dt;
}
"""


def test_text_files_and_pipelines_give_the_commands_numbers(command):
    text = SOURCE.replace("SCALE", "1")
    Path("drift.c").write_text(text)
    flags = "rate=1..2 x0=1,2 hurst=0.3 --steps 8 --paths 3 --seed 1 --device cpu -o paths.npy"
    command("simulate", "drift.c", *flags.split())
    keywords = {"rate": hurstle.Uniform(1, 2), "x0": [1, 2], "hurst": 0.3}
    keywords |= {"steps": 8, "paths": 3, "seed": 1, "device": "cpu"}
    for model in (text, "drift.c", Path("drift.c")):
        assert_array_equal(hurstle.simulate(model, **keywords), np.load("paths.npy"))
    batches = [np.array(item) for item in hurstle.Pipeline.simulate(text, batch=2, **keywords)]
    assert_array_equal(np.concatenate(batches), np.load("paths.npy"))


def end(model="drift.c"):
    return hurstle.simulate(model, rate=1, steps=2, seed=1, device="cpu")[0, 1, -1]


def test_an_edited_file_is_read_again():
    for scale in (1, 2):
        Path("drift.c").write_text(SOURCE.replace("SCALE", str(scale)))
        assert end() == scale


@pytest.mark.parametrize(
    "directive", ['#include "scale.h"', "#include <{}>", '#/**/include "scale.h"']
)
def test_an_edited_header_is_read_again(directive):
    Path("drift.c").write_text(directive.format(Path("scale.h").resolve()) + "\n" + SOURCE)
    for scale in (1, 2):
        Path("scale.h").write_text(f"#define SCALE {scale}\n")
        assert end() == scale


def test_a_pipeline_and_a_job_keep_the_header_as_it_was():
    Path("drift.c").write_text('#include "scale.h"\n' + SOURCE)
    keywords = {"rate": 1, "steps": 2, "seed": 1, "device": "cpu"}
    pipelines, jobs = [], []
    for scale in (1, 2):
        Path("scale.h").write_text(f"#define SCALE {scale}\n")
        pipelines.append(hurstle.Pipeline.simulate("drift.c", batch=1, paths=1, **keywords))
        jobs.append(pickle.dumps(Job("drift.c", dtype="f64", **keywords)))
    Path("scale.h").unlink()
    assert [item[0, 1, -1] for each in pipelines for item in each] == [1, 2]
    first, second = map(pickle.loads, jobs)
    assert [each.paths(0, 1)[0, 1, -1] for each in (first, second)] == [1, 2]
    assert first.settings()["model"] != second.settings()["model"]


def test_a_files_name_need_not_be_utf8():
    name = os.fsdecode(b"d\xe9rive.c")
    Path(name).write_text(SOURCE.replace("SCALE", "3"))
    assert end(name) == 3


def test_faults_are_raised():
    with pytest.raises(FileNotFoundError):
        hurstle.simulate("missing.c")
    with pytest.raises(Exception, match=r"source:5:13: error: .*'SCALE'"):
        hurstle.simulate(SOURCE, rate=1)
    with pytest.raises(ValueError, match="needs a value for its parameter rate"):
        hurstle.simulate(SOURCE.replace("SCALE", "1"))
