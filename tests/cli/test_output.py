"""An output file appears whole or not at all, and other kinds of output are treated as they are."""

import io
import os
import pty
import resource
import select
import signal
import stat
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from command import command, npy_bytes, refused, run

SMALL = "simulate fgn --steps 4 --seed 1"
LARGE = "simulate fgn --steps 1024 --paths 5000 --seed 1 --device cpu"


@pytest.fixture
def expected():
    return run(SMALL).stdout


@pytest.fixture
def terminal():
    """The end that reads the screen, and the end that a program is given."""
    ends = pty.openpty()
    yield ends
    for end in ends:
        os.close(end)


@pytest.mark.parametrize("name", ["paths.parquet", "paths.NPZ", "paths.csv.gz"])
def test_the_name_of_another_format_is_refused(name, expected):
    Path(name).write_text("kept")
    saying = [".csv and .npy", Path(name).suffix.lower()]
    refused(SMALL, "-o", name, saying=saying)
    refused("diff - --d 1 -o", name, input="t,p\n1,2\n2,3\n", saying=saying)
    refused("simulate fbm hurst=0.1..0.4 --seed 1 --labels", name, saying=saying)
    assert Path(name).read_text() == "kept"
    assert run(SMALL, "--format csv -o", name).stderr == ""
    assert Path(name).read_bytes() == expected
    assert run(SMALL, "-o paths.txt").stderr == ""


@pytest.mark.parametrize("job", [SMALL, "diff - --d 1", "estimate -"])
def test_a_plot_is_not_written_under_the_name_of_another_format(job):
    text = run("simulate fgn --steps 200 --seed 1").stdout
    result = refused(job, "--plot plot.png", input=text, saying=".svg, not .png")
    assert not result.stdout and not os.listdir()


def screen_of(terminal):
    text = b""
    while select.select([terminal[0]], [], [], 0.2)[0]:
        text += os.read(terminal[0], 1 << 16)
    return text


@pytest.mark.parametrize("name", ["out.npy", "out.csv"])
@pytest.mark.parametrize("exists", [False, True])
def test_a_file_size_limit(name, exists):
    if exists:
        Path(name).write_text("precious")
    refused(
        LARGE,
        "-o",
        name,
        saying=[name, "File too large"],
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100000, 100000)),
    )
    assert [path.read_text() for path in Path().iterdir()] == ["precious"] * exists


def test_a_job_that_cannot_fit_fails_before_it_starts():
    refused("simulate fgn --paths 1e13 --device cpu -o out.npy", saying="No space", status=1)
    assert os.listdir() == []


@pytest.mark.parametrize("words", [SMALL, SMALL + " --format npy", "models", "--help"])
def test_a_full_standard_output(words):
    with open("/dev/full", "wb") as full:
        refused(words, stdout=full, saying=["standard output", "No space"], status=1)


@pytest.mark.parametrize("fatal", [signal.SIGTERM, signal.SIGKILL])
def test_a_signal_in_the_middle(fatal):
    Path("out.npy").write_text("precious")
    content = npy_bytes(np.ones(6_000_000))
    job = command("diff - --d 1 --device cpu -o out.npy")
    with subprocess.Popen(job, stdin=subprocess.PIPE) as process:
        # By the time that the pipe has taken this, results have been written.
        process.stdin.write(content[:-1000])
        process.stdin.flush()
        assert Path("out.npy").read_text() == "precious"
        process.send_signal(fatal)
        assert process.wait() == -fatal
    assert Path("out.npy").read_text() == "precious"
    assert os.listdir() == ["out.npy"] or (fatal == signal.SIGKILL and not has_nameless_files())


def has_nameless_files():
    try:
        os.close(os.open(".", os.O_TMPFILE | os.O_WRONLY))
    except OSError:
        return False
    return True


@pytest.mark.parametrize("form", ["csv", "npy"])
@pytest.mark.parametrize("inherited", [signal.SIG_DFL, signal.SIG_IGN])
def test_a_closed_pipe_ends_quietly(form, inherited):
    with subprocess.Popen(
        command(LARGE, "--format", form),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGPIPE, inherited),
    ) as process:
        assert len(process.stdout.read(10)) == 10
        process.stdout.close()
        assert process.stderr.read() == b""
        assert process.wait() == -signal.SIGPIPE


def test_a_pipe_that_does_not_block_gets_everything():
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    with subprocess.Popen(command(LARGE, "--format npy"), stdout=writing) as process:
        os.close(writing)
        with open(reading, "rb") as pipe:
            assert np.load(io.BytesIO(pipe.read())).shape == (5000, 1024)
        assert process.wait() == 0


def test_notices_do_not_land_in_the_file_when_standard_error_is_closed():
    subprocess.run(
        command("diff - --d 0 -o out.csv"),
        input=b"t,a,none\n1,2,\n",
        preexec_fn=lambda: os.close(2),
        check=True,
    )
    assert Path("out.csv").read_text() == "t,a,none\n1,2,\n"
    subprocess.run(command("simulate fgn -o out.npy"), preexec_fn=lambda: os.close(2), check=True)
    assert np.load("out.npy").shape == (1, 1024)


def test_permissions_are_kept_or_follow_the_umask(expected):
    Path("old.csv").write_text("old")
    os.chmod("old.csv", 0o604)
    for name, mode in (("old.csv", 0o604), ("new.csv", 0o640)):
        run(SMALL, "-o", name, umask=0o027)
        assert Path(name).read_bytes() == expected
        assert stat.S_IMODE(os.stat(name).st_mode) == mode


@pytest.mark.parametrize("exists", [False, True])
def test_a_link_is_followed_and_kept(expected, exists):
    os.mkdir("data")
    if exists:
        Path("data/real.csv").write_text("old")
    os.symlink("real.csv", "data/inner.csv")
    os.symlink("data/inner.csv", "link.csv")
    run(SMALL, "-o link.csv")
    assert os.path.islink("link.csv") and os.path.islink("data/inner.csv")
    assert Path("data/real.csv").read_bytes() == expected


def test_a_fifo_is_written_and_kept(expected):
    os.mkfifo("fifo")
    with subprocess.Popen(command(SMALL, "-o fifo")) as process:
        assert Path("fifo").read_bytes() == expected
        assert process.wait() == 0
    assert stat.S_ISFIFO(os.stat("fifo").st_mode)


def test_standard_output_by_name_is_appended_to(expected):
    Path("log").write_text("before\n")
    with open("log", "ab") as log:
        run(SMALL, "-o /proc/self/fd/1", stdout=log)
        run(SMALL, "-o -", stdout=log)
    assert Path("log").read_bytes() == b"before\n" + 2 * expected


def test_the_input_itself_is_replaced_only_by_a_whole_result():
    np.save("both.npy", np.array([1.0, 3.0, -9.0]))
    refused("diff both.npy --d 1 --log -o both.npy", saying="log of -9")
    run("diff both.npy --d 1 --warmup drop -o both.npy")
    assert list(np.load("both.npy")) == [2, -12]


def test_places_that_cannot_be_written():
    os.symlink("loop", "loop")
    refused(SMALL, "-o absent/out.csv", saying="absent/out.csv: No such file", status=1)
    refused(SMALL, "-o absent/", saying="absent/", status=1)
    refused(SMALL, "-o .", saying="Is a directory", status=1)
    refused(SMALL, "-o loop", saying="symbolic links", status=1)
    refused(SMALL, "-o", "x" * 5000, saying="cannot write", status=1)
    assert os.listdir() == ["loop"]


def test_a_terminal_gets_text_and_never_binary(terminal, expected):
    refused(SMALL, "--format npy", stdout=terminal[1], saying="terminal")
    refused(SMALL, "--format npy -o", os.ttyname(terminal[1]), saying="terminal")
    run(SMALL, "-o", os.ttyname(terminal[1]))
    assert screen_of(terminal).replace(b"\r", b"") == expected


@pytest.mark.parametrize("on_terminal", [False, True])
def test_a_slow_job_shows_progress_only_on_a_terminal(terminal, on_terminal):
    errors = terminal[1] if on_terminal else subprocess.PIPE
    job = command(LARGE, "--format npy")
    with subprocess.Popen(job, stdout=subprocess.PIPE, stderr=errors) as process:
        process.stdout.read(1 << 20)
        time.sleep(0.7)
        piped = process.communicate()[1]
    if on_terminal:
        screen = screen_of(terminal)
        assert b"simulating [###" in screen
        assert screen.endswith(b"\r\x1b[K")
    else:
        assert piped == b""
