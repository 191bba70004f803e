"""A script: differences the last column of IN into OUT, and prints its seconds after the imports.

Dates are copied as text, which is faster than parsing and formatting them.
"""

import sys
import time

import numpy as np
import pandas as pd
import scipy.signal


def difference(source: str, target: str, order: float, window: int) -> None:
    lags = np.arange(1, window)
    weights = np.concatenate([[1.0], np.cumprod((lags - 1 - order) / lags)])
    frame = pd.read_csv(source)
    name = frame.columns[-1]
    results = scipy.signal.oaconvolve(frame[name].to_numpy(), weights)[: len(frame)]
    results[: window - 1] = np.nan
    frame[name] = results
    frame.to_csv(target, index=False)


if __name__ == "__main__":
    started, cpu_started = time.perf_counter(), time.process_time()
    difference(sys.argv[1], sys.argv[2], float(sys.argv[3]), int(sys.argv[4]))
    print(time.perf_counter() - started, time.process_time() - cpu_started)
