"""The package in a process: importing, threads, fork and Ctrl-C."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import hurstle
import numpy as np
import pytest
from hurstle import _core
from numpy.testing import assert_array_equal

# Each would take many minutes, so a process that ends at all was interrupted.
ENDLESS = {
    "one series": "hurstle.diff(np.ones(2**23), 0.4, expanding=True, method='direct')",
    "many series": "hurstle.min_d(np.broadcast_to(np.random.rand(2000), (10**7, 2000)))",
    "a stage": "spin(rounds=2**60)",
    "a pipeline": "list(hurstle.Pipeline([[1.0]], device='cpu').stage(spin_on, rounds=2**60))",
    "a proof": "hurstle.verify(SOURCE, solver='./solver', seconds=3000)",
}
PRELUDE = '''
import hurstle, numpy as np
SOURCE = """#include <hurstle/stage.h>
static double spun(double x, int64_t rounds)
{
    for (int64_t i = 0; i < rounds; i++)
        x = 3.9 * x * (1 - x);
    return x;
}
HST_STAGE void spin(int64_t rounds, double out[1])
{
    HST_PARALLEL for (int i = 0; i < 1; i++) out[i] = spun(0.3, rounds);
}
HST_STAGE void spin_on(int n, int64_t rounds, const double in[n], double out[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) out[i] = spun(in[i], rounds);
}
"""
spin, spin_on = (hurstle.Stage(SOURCE, n, device="cpu", checks="all") for n in ("spin", "spin_on"))
spin(rounds=1), spin(rounds=1)
hurstle.set_threads(1)
'''


def python(script, **keywords):
    words = [sys.executable, "-c", script]
    return subprocess.Popen(words, stdout=subprocess.PIPE, text=True, **keywords)


@pytest.mark.parametrize("name", ENDLESS)
def test_ctrl_c_ends_one_long_call_and_the_package_goes_on(name):
    """The main thread can handle it only because the call has let go of the GIL."""
    with open("solver", "w") as solver:
        solver.write("#!/bin/sh\ncat >/dev/null\n")
    os.chmod("solver", 0o755)
    script = (
        f"{PRELUDE}\nimport signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"try:\n print(flush=True)\n {ENDLESS[name]}\n"
        "except KeyboardInterrupt:\n print(hurstle.diff([1, 3], 1)[1])"
    )
    with python(script) as process:
        try:
            process.stdout.readline()
            time.sleep(0.5)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[0] == "2.0\n"
            assert process.returncode == 0
        finally:
            process.kill()


def test_after_ctrl_c_nothing_more_is_written_to_out(monkeypatch):
    run = _core.simulation_run
    batches = []

    def interrupted(*arguments):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        time.sleep(0.2)
        run(*arguments)
        batches.append(len(arguments[-1]))

    hurstle.trim_memory()
    monkeypatch.setattr(_core, "simulation_run", interrupted)
    out = np.zeros((5000, 2**13), "f4")
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        hurstle.simulate("fgn", steps=2**13, seed=1, device="cpu", out=out)
    signal.signal(signal.SIGINT, before)
    (made,) = batches
    time.sleep(0.5)  # in which another batch would be made
    assert batches == [made] and made < len(out)
    assert out[made - 1].any() and not out[made:].any()


def test_threads_share_the_plans():
    def work(index):
        paths = hurstle.simulate("fbm", hurst=0.1 + index % 300 / 400, steps=16, seed=index)
        return hurstle.diff(paths, index % 7 / 7, window=4)

    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(work, range(600))), [work(i) for i in range(600)])


def test_a_forked_child_makes_the_same_paths():
    script = """
import hurstle, os
make = lambda: hurstle.simulate("fgn", paths=512, seed=1).sum()
hurstle.devices()
first = make()
if os.fork() == 0:
    same = make() == first
    hurstle.trim_memory()
    os._exit(0 if same and make() == first else 1)
print(os.wait()[1])
"""
    assert python(script).communicate(timeout=120)[0] == "0\n"


def test_importing_loads_nothing_heavy_and_starts_no_thread():
    script = """
import numpy, os, sys
threads, before = len(os.listdir("/proc/self/task")), set(sys.modules)
import hurstle
new = {name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names
maps = open("/proc/self/maps").read()
drivers = [name for name in ("libcuda", "libnvrtc", "libOpenCL") if name in maps]
print(new, drivers, len(os.listdir("/proc/self/task")) - threads)
"""
    assert python(script).communicate()[0] == "{'hurstle'} [] 0\n"


def test_the_devices_and_the_version_are_the_commands(command):
    assert command("--version").split()[1] == hurstle.__version__
    listed = json.loads(command("devices", "--json"))
    for device, entry in zip(hurstle.devices(), listed, strict=True):
        for varying in ("free_bytes", "total_bytes", "compiler", "has_compiler"):
            entry.pop(varying, None)
        assert asdict(device).items() >= entry.items()


def test_the_threads_can_be_set():
    every = hurstle.devices()[0].multiprocessors
    hurstle.set_threads(every + 1)
    assert hurstle.devices()[0].multiprocessors == every + 1
    hurstle.set_threads(None)
    assert hurstle.devices()[0].multiprocessors == every
