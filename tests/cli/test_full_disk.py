"""A disk that really fills, which takes the right to mount a small one of our own."""

import os
import subprocess

import pytest
from command import command

ON_SMALL_DISK = """
mount -t tmpfs -o size=256k tmpfs disk || exit 77
cd disk && printf precious > "$0" && "$@" -o "$0"
echo "$?"; ls -A; cat "$0"
"""


@pytest.mark.parametrize("name", ["out.csv", "out.npy"])
def test_a_full_disk_leaves_the_old_file_and_nothing_else(name):
    os.mkdir("disk")
    job = command("simulate fgn --paths 100 --seed 1")
    in_namespace = ["unshare", "--map-root-user", "--mount", "sh", "-c", ON_SMALL_DISK, name]
    result = subprocess.run(in_namespace + job, capture_output=True, text=True)
    if result.returncode == 77 or result.stderr.startswith("unshare:"):
        pytest.skip(f"cannot mount a disk: {result.stderr}")
    assert result.stdout == f"1\n{name}\nprecious"
    assert result.stderr.startswith(f"hurstle: cannot write {name}: No space left on device")
    assert result.stderr.count("\n") == 1
