"""The disk cache and the compiler's folder, under a crowd, a full disk and a signal."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from commands import HURSTLE, write_inputs

DEVICE = os.environ.get("HURSTLE_TEST_DEVICE", "cpu")
RUN = [HURSTLE, "run", "safe.c", "copy", "in=@pairs.npy", "--out", "out=-"]


@pytest.fixture(autouse=True)
def inputs():
    write_inputs()


def skip_without(kind):
    listed = json.loads(subprocess.check_output([HURSTLE, "devices", "--json"]))
    if not any(entry["kind"] == kind and entry.get("has_compiler") for entry in listed):
        required = os.environ.get("HURSTLE_TEST_REQUIRE", "").split(",")
        (pytest.fail if kind in required else pytest.skip)(f"there is no {kind} device")


def entries():
    """An entry that is written again is another file."""
    return {path.name: path.stat().st_ino for path in Path("cache").iterdir()}


def test_eight_processes_share_a_cold_cache():
    if DEVICE != "cpu":
        skip_without(DEVICE)
    job = [*RUN, "--device", DEVICE]
    Path("cache").rmdir()
    gate, opener = os.pipe()
    at_gate = ["sh", "-c", 'read -r nothing; exec "$@"', "sh", *job]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    crowd = [subprocess.Popen(at_gate, stdin=gate, **pipes) for _ in range(8)]
    os.close(gate)
    os.close(opener)
    said = [process.communicate(timeout=600) for process in crowd]
    assert [process.returncode for process in crowd] == [0] * 8, said

    left = entries()
    assert sorted(Path(name).suffix for name in left) == [".hst"] * 2  # the proof and the code
    assert said == [(subprocess.check_output(job), b"")] * 8
    assert entries() == left
    assert list(Path("temporary").glob("hurstle-*")) == []


on_cpu = pytest.mark.skipif(DEVICE != "cpu", reason="it does not depend on the device")
ON_FULL_DISK = """
mount -t tmpfs -o size=4k,mode=700 tmpfs "$0" || exit 77
head -c 4096 /dev/zero > "$0/filler"
"$@" > result
echo "$?"; ls -A "$0"
"""


def run_with_full(folder):
    in_namespace = ["unshare", "--map-root-user", "--mount", "sh", "-c", ON_FULL_DISK, folder]
    result = subprocess.run(in_namespace + RUN, capture_output=True, text=True)
    if result.returncode == 77 or result.stderr.startswith("unshare:"):
        pytest.skip(f"cannot mount a disk: {result.stderr}")
    return result


@on_cpu
def test_a_job_goes_on_when_the_cache_is_full():
    result = run_with_full("cache")
    assert (result.stdout, result.stderr) == ("0\nfiller\n", "")
    assert Path("result").read_bytes() == subprocess.check_output(RUN)


@on_cpu
def test_a_job_says_when_the_compiler_has_no_room():
    result = run_with_full("temporary")
    assert result.stdout == "1\nfiller\n"
    assert "No space left on device" in result.stderr


@on_cpu
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_the_compiler_and_its_folder_goes(ending, monkeypatch):
    os.mkfifo("alive")
    Path("stuck-cc").write_text("#!/bin/sh\nexec sleep 600 3> alive\n")
    Path("stuck-cc").chmod(0o700)
    monkeypatch.setenv("HURSTLE_CC", "./stuck-cc")
    job = [*RUN, "--checks", "all"]
    with (
        subprocess.Popen(job, preexec_fn=lambda: signal.signal(ending, signal.SIG_DFL)) as process,
        open("alive", "rb") as compiler,
    ):
        assert len(os.listdir("temporary")) == 1
        process.send_signal(ending)
        assert process.wait(timeout=300) == -ending
        assert os.listdir("temporary") == []
        os.set_blocking(compiler.fileno(), False)
        assert compiler.read() == b""
