"""Running the command, and the slow references that its results are compared with."""

import csv
import io
import os
import subprocess
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
HURSTLE = os.path.abspath(os.environ.get("HURSTLE_COMMAND", ROOT / "build" / "hurstle"))
NAN = float("nan")


def command(*words):
    """A string is split at spaces; anything else is one word."""
    pieces = (word.split() if isinstance(word, str) else [str(word)] for word in words)
    return [HURSTLE, *(piece for group in pieces for piece in group)]


def run(*words, status=0, **options):
    if isinstance(options.get("input"), str):
        options["input"] = options["input"].encode()
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    options.setdefault("stdout", subprocess.PIPE)
    result = subprocess.run(command(*words), stderr=subprocess.PIPE, timeout=600, **options)
    result.stderr = result.stderr.decode(errors="replace")
    assert result.returncode == status, result.stderr
    return result


def refused(*words, saying, status=2, **options):
    """The command fails with one line, which has each of the phrases in `saying`."""
    result = run(*words, status=status, **options)
    assert result.stderr.startswith("hurstle: ")
    assert result.stderr.count("\n") == 1, result.stderr
    for phrase in [saying] if isinstance(saying, str) else saying:
        assert phrase in result.stderr
    return result


def array_from(*words, **options):
    return np.load(io.BytesIO(run(*words, "--format npy", **options).stdout))


def rows_of(text):
    return list(csv.reader(io.StringIO(text.decode(), newline="")))


def numbers_of(rows, column):
    return np.array([float(row[column] or "nan") for row in rows[1:]])


def npy_bytes(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version=version)
    return file.getvalue()


def weights(d, window=None, threshold=1e-4):
    kept = [1.0]
    while len(kept) != window:
        following = -kept[-1] * (d - len(kept) + 1) / len(kept)
        if window is None and abs(following) < threshold:
            break
        kept.append(following)
    return np.array(kept)


def differenced(values, kernel, partial=False):
    """A direct sum along the last axis, in double precision."""
    values = np.asarray(values, dtype=np.float64)
    length = values.shape[-1]
    result = np.zeros(values.shape)
    for lag, weight in enumerate(kernel[:length]):
        result[..., lag:] += weight * values[..., : length - lag]
    if not partial:
        result[..., : len(kernel) - 1] = NAN
    return result


def skipping_gaps(values, kernel):
    result = np.full(len(values), NAN)
    present = ~np.isnan(values)
    result[present] = differenced(values[present], kernel)
    return result


def assert_close(found, expected, tolerance=1e-12):
    assert found.shape == np.shape(expected)
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance)
