"""Follows a page as its reader would: block by block, in a folder that is like a built checkout."""

import contextlib
import io
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import inputs
import pytest
from needs import OPEN_MPI, need, need_modules
from pages import ROOT

BUILD = Path(os.environ.get("HURSTLE_BUILD", ROOT / "build")).resolve()
FRAMES = Path(__file__).resolve().parent / "frames"
DATA = ROOT.parent / "shared" / "data"
PROGRAMS = {"mpirun"}
STAGE = re.compile(r"^(HST_STAGE |HST_MODEL |HST_ELEMENTWISE\()", re.M)
CC = ["cc", "-std=c11", "-Wall", "-Wextra", "-Werror", "-Wno-unused-parameter", "-Iinclude"]
LINK = [f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lhurstle", "-lm"]
PROJECT = "cmake_minimum_required(VERSION 3.18)\nproject(example C)\n"
PROVED, REFUTED = 0, 1


def matches(promised, printed):
    """In what is promised, ... stands for any text."""
    pattern = ".*".join(map(re.escape, promised.split("...")))
    return re.fullmatch(pattern, printed, re.S)


def require(block):
    if block.language == "text":
        pytest.skip(f"{block.place} is not code")
    if "skip" in block.marks:
        pytest.skip(f"{block.place}: {block.marks['skip']}")
    for name in block.marks.get("needs", "").split():
        if name in PROGRAMS:
            need(shutil.which(name), f"{name}, which 'make test-ecosystem' installs")
        else:
            need_modules(name)
    if name := block.marks.get("data"):
        if not (DATA / name).exists():
            pytest.skip(f"{block.place}: there is no ../shared/data/{name}")
        shutil.copy(DATA / name, name)


class Reader:
    def __init__(self, folder):
        self.folder = folder
        self.names = {}
        self.environment = os.environ | OPEN_MPI | {"HOME": str(folder)}
        self.environment["PATH"] = f"{BUILD}:{os.environ['PATH']}"
        # The solver's own count of its work then decides, and not the machine's load.
        self.environment["HURSTLE_SOLVER_SECONDS"] = "300"
        (folder / "build").symlink_to(BUILD)
        (folder / "docs").mkdir()
        for name in ("examples", "include"):
            shutil.copytree(ROOT / name, folder / name)

    def follow(self, block):
        ways = {
            "sh": self.shell,
            "console": self.console,
            "python": self.python,
            "c": self.c,
            "cmake": self.cmake,
            "json": lambda block: json.loads(block.code),
        }
        with contextlib.chdir(self.folder):
            require(block)
            assert block.language in ways, f"{block.place}: use one of {list(ways)}, or text"
            inputs.provide(block)
            if "file" in block.marks:
                Path(block.marks["file"]).write_text(block.code)
            ways[block.language](block)

    def run(self, *words, status=0):
        result = subprocess.run(
            words,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
        assert status in (None, result.returncode), f"{words}\n{result.stdout[-4000:]}"
        return result.stdout

    def shell(self, block):
        """One command a line: bash does not stop for a failure on the left of &&."""
        assert "&&" not in block.code, f"{block.place}: give each command its own line"
        self.run("bash", "-euo", "pipefail", "-c", block.code)

    def console(self, block):
        before, *exchanges = re.split(r"^\$ ", block.code, flags=re.M)
        assert exchanges and not before, f"{block.place} must start with $"
        for exchange in exchanges:
            command, _, promised = exchange.partition("\n")
            printed = self.run("bash", "-c", command, status=None if promised else 0)
            assert matches(promised, printed), f"{block.place}: {command} printed\n{printed}"

    def python(self, block):
        """A comment after a print is what it prints."""
        code = compile("\n" * (block.line - 1) + block.code, str(ROOT / block.page), "exec")
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(code, self.names)
        for promised in re.findall(r"^print\(.*\)  # (.*)", block.code, re.M):
            assert promised in printed.getvalue().splitlines(), block.place

    def c(self, block):
        Path("block.c").write_text(f'#line {block.line} "{block.page}"\n{block.code}')
        if STAGE.search(block.code):
            self.stage(block)
        elif "frame" in block.marks:
            frame = FRAMES / f"{block.marks['frame']}.c"
            self.program(frame, f'-DEXAMPLE="{self.folder}/block.c"', "-include", "hurstle.h")
        elif "file" not in block.marks:
            assert "int main(" in block.code, f"{block.place} is a fragment, and needs a frame"
            self.program("block.c")

    def program(self, *words):
        self.run(*CC, *words, "-o", "program", *LINK)
        self.run("./program")

    def stage(self, block):
        self.run(*CC, "-pedantic", "-fsyntax-only", "-include", "hurstle.h", "block.c")
        need(shutil.which("z3"), "z3", group="z3")
        Path("block.c").write_text(block.code)
        status = REFUTED if "refuted" in block.marks else PROVED
        self.run("hurstle", "verify", "block.c", status=status)

    def cmake(self, block):
        Path("CMakeLists.txt").write_text(PROJECT + block.code)
        self.run("cmake", "--install", BUILD, "--prefix", self.folder / "prefix")
        self.run("cmake", "-B", "built", f"-DCMAKE_PREFIX_PATH={self.folder}/prefix")
        self.run("cmake", "--build", "built")
        self.run("built/" + re.search(r"add_executable\((\w+)", block.code)[1])
