"""What a tensor has beyond DLPack: a lazy sign, a version, and a current card."""

import contextlib

import hurstle
import numpy as np
import pytest
from needs import need_modules
from numpy.testing import assert_array_equal

need_modules("torch")

import torch  # noqa: E402

ACCUMULATE = hurstle.Stage(
    """#include <hurstle/stage.h>
HST_STAGE void accumulate(int n, const double in[n], double last[n], double out[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) last[i] = out[i] = in[i];
}
""",
    checks="all",
)
ROW = np.array([1.0, 3, 7, 15])


def test_a_negated_view_is_read_with_its_sign_and_never_written():
    negated = torch.tensor(1j * ROW).conj().imag
    assert negated.is_neg()
    assert_array_equal(hurstle.diff(negated, 1, warmup="partial"), [-1, -2, -4, -8])
    with pytest.raises(ValueError, match="resolve_neg"):
        hurstle.diff(ROW, 1, out=negated)
    assert_array_equal(negated.resolve_neg(), -ROW)


@pytest.mark.parametrize(
    "write",
    [
        lambda out: hurstle.simulate("fgn", steps=4, seed=1, out=out[None]),
        lambda out: hurstle.diff(ROW, 1, out=out),
        lambda out: hurstle.undiff(ROW, 1, warmup="partial", out=out),
        lambda out: ACCUMULATE(ROW, last=out),
    ],
)
def test_autograd_refuses_a_saved_tensor_that_was_written(write):
    saved = torch.ones(4, dtype=torch.float64)
    loss = (torch.ones(4, requires_grad=True) * saved).sum()
    write(saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with torch.inference_mode():
        write(torch.ones(4, dtype=torch.float64))


def test_autograd_sees_a_pipelines_later_writes():
    saved = torch.ones(4, dtype=torch.float64)
    pipeline = hurstle.Pipeline([ROW], device="cpu").stage(ACCUMULATE, last=saved)
    loss = (torch.ones(4, requires_grad=True) * saved).sum()
    list(pipeline)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_a_tensor_that_maps_the_inputs_file_is_refused():
    ROW.tofile("row")
    out = torch.from_file("row", shared=True, size=4, dtype=torch.float64)
    with pytest.raises(ValueError, match="both map the same part of a file"):
        hurstle.diff(np.memmap("row", "f8", "r"), 1, out=out)


def test_a_torch_device_names_a_device():
    cpu = torch.device("cpu", 0)
    job = {"steps": 4, "seed": 1}
    assert_array_equal(hurstle.simulate("bm", device=cpu, **job), hurstle.simulate("bm", **job))
    assert hurstle.diff(ROW, 1, device=cpu)[-1] == 8
    assert_array_equal(*hurstle.Pipeline([ROW], device=cpu), ROW)
    with pytest.raises(ValueError, match="unknown device 'meta'"):
        hurstle.simulate("bm", device=torch.device("meta"), **job)


def test_a_tensors_card_is_current_while_it_is_exported(monkeypatch):
    """With a stand-in for a tensor on a second card, which PyTorch exports only then."""
    current = []

    class OnSecondCard(torch.Tensor):
        is_cuda = True
        device = torch.device("cuda:1")

        def __dlpack_device__(self):
            return 1, 0

        def __dlpack__(self, **keywords):
            assert current == [self.device]
            return ROW.__dlpack__(**keywords)

    @contextlib.contextmanager
    def make_current(device):
        current.append(device)
        yield
        current.pop()

    monkeypatch.setattr(torch.cuda, "device", make_current)
    assert hurstle.diff(OnSecondCard(4), 1)[-1] == 8
    assert not current


@pytest.mark.skipif(torch.cuda.device_count() < 2, reason="it needs two cards")
def test_a_tensor_on_a_card_that_is_not_current():
    result = hurstle.diff(torch.tensor(ROW, device="cuda:1"), 1)
    assert (result.device, np.asarray(result)[-1]) == ("cuda:1", 8)
    assert torch.cuda.current_device() == 0
