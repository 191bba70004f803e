"""Measures in a child process, so that a crash, a hang or a spoilt GPU costs only one cell."""

import ctypes
import multiprocessing
import os
from collections.abc import Callable, Sequence
from functools import partial
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

from suite.jobs import Job
from suite.machine import Description, Machine
from suite.timing import Contender, Failure, Result, first_line, measure

ROW_SECONDS = 60.0
# It is given the machine, and a function that it tells who is about to run.
Task = Callable[[Machine, Callable[[str], None]], Any]


class WorkerLost(Exception):
    """The child died or hung; the next request starts another."""


class Worker:
    """The parent never opens a device, so it can always fork again."""

    def __init__(self, machine: Machine, limit: float = ROW_SECONDS) -> None:
        self._machine = machine
        self._limit = limit
        self._context = multiprocessing.get_context("fork")
        self._running = self._context.RawArray(ctypes.c_char, 256)
        self._child: tuple[BaseProcess, Connection] | None = None

    def describe(self) -> Description:
        description: Description = self.request(_describe)
        return description

    def measure(
        self, job: Job, contenders: Sequence[Contender], budget: float
    ) -> tuple[dict[str, Result], list[str]]:
        """Gives a row's results, and the contenders that took the child down with them."""
        fatal: dict[str, Result] = {}
        while left := [contender for contender in contenders if contender.name not in fatal]:
            self._announce(left[0].name)
            try:
                task = partial(measure, job=job, contenders=left, budget=budget)
                return self.request(task) | fatal, list(fatal)
            except WorkerLost as reason:
                fatal[self._running.value.decode()] = Failure("failed", str(reason))
        return fatal, list(fatal)

    def close(self) -> None:
        if self._child:
            process, connection = self._child
            process.kill()
            process.join()
            connection.close()
            self._child = None

    def _announce(self, name: str) -> None:
        self._running.value = name.encode()

    def request(self, task: Task) -> Any:
        process, connection = self._child or self._start()
        try:
            connection.send(task)
            if not connection.poll(self._limit):
                raise WorkerLost(f"the row was stopped after {self._limit:g} s")
            reply = connection.recv()
            if isinstance(reply, WorkerLost):
                raise reply
        except (EOFError, ConnectionError):
            self.close()
            raise WorkerLost(f"its process ended with status {process.exitcode}") from None
        except WorkerLost:
            self.close()
            raise
        return reply

    def _start(self) -> tuple[BaseProcess, Connection]:
        ours, theirs = self._context.Pipe()
        arguments = (theirs, ours, self._machine, self._announce)
        process = self._context.Process(target=_serve, args=arguments, daemon=True)
        process.start()
        theirs.close()
        self._child = (process, ours)
        return self._child


def _describe(machine: Machine, _announce: Callable[[str], None]) -> Description:
    return machine.describe()


def _serve(
    connection: Connection, parents: Connection, machine: Machine, announce: Callable[[str], None]
) -> None:
    parents.close()
    os.dup2(2, 1)  # what a rival prints stays out of the tables
    while True:
        try:
            task = connection.recv()
        except EOFError:
            return
        try:
            connection.send(task(machine, announce))
        except Exception as error:
            connection.send(WorkerLost(f"{type(error).__name__}: {first_line(error)}"))
