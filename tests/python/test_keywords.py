"""What holds for the keywords of every function."""

import functools
import inspect

import hurstle
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from series import walk

X = walk(1, 400)[0]
CALLS = [
    functools.partial(hurstle.diff, X, 0.4),
    functools.partial(hurstle.diff, X, "auto"),
    functools.partial(hurstle.diff, X, fit=hurstle.min_d(X)),
    functools.partial(hurstle.undiff, X, 0.4, warmup="partial"),
    functools.partial(hurstle.undiff, X, fit=hurstle.min_d(X), warmup="partial"),
    functools.partial(hurstle.min_d, X),
    functools.partial(hurstle.estimate, np.diff(X)),
    functools.partial(hurstle.adf, X),
    functools.partial(hurstle.kpss, X),
    functools.partial(hurstle.simulate, "bm", steps=8, seed=1),
    functools.partial(hurstle.Pipeline.simulate, "bm", batch=2, seed=1),
    functools.partial(hurstle.Pipeline([X], device="cpu").diff, 0.4),
]


def assert_takes_only_bools(function, call):
    parameters = inspect.signature(function).parameters.values()
    names = [each.name for each in parameters if isinstance(each.default, bool)]
    assert names
    for name in names:
        # First, so that a plan that is kept cannot let 0 pass for False.
        call(**{name: False})
        call(**{name: np.False_})
        for value in ("false", 0, 1, None):
            with pytest.raises(TypeError, match=f"{name} must be True or False, not {value!r}"):
                call(**{name: value})


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.func.__qualname__)
def test_a_boolean_keyword_takes_only_a_bool(call):
    assert_takes_only_bools(call.func, call)


@pytest.mark.parametrize("name", ["FractionalDiff", "StationaryDiff"])
def test_so_does_a_transformer(name):
    kind = getattr(pytest.importorskip("hurstle.sklearn"), name)
    assert_takes_only_bools(kind, lambda **keywords: kind(**keywords).fit(X[:, None]))


def test_numpy_s_true_is_true():
    assert_array_equal(hurstle.diff(X, 0, log=np.True_), hurstle.diff(X, 0, log=True))
    assert not np.array_equal(hurstle.diff(X, 0, log=np.True_), X)
