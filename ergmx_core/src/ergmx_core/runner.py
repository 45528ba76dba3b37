"""Running chains side by side, so that they can be watched and interrupted."""

import math
import os
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, Executor, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, Self, TypeVar, cast

from ergmx_core.checks import whole_number
from ergmx_core.errors import ArgumentTypeError

T = TypeVar("T")

Tick = Callable[[int], None]
"""Called by a job between slices, with the steps just taken. It may raise to stop the job."""

_POLL_SECONDS = 0.05
# Handing less work than this to threads costs more than it saves.
_MIN_THREADED_STEPS = 50_000
_SECONDS_BEFORE_BAR = 2.0


@dataclass(frozen=True)
class Progress:
    """Steps done and planned in the present stage. The plan grows as the chains reveal more."""

    stage: str
    done: int
    planned: int


ProgressOption = bool | Callable[[Progress], None] | None


class TimeIsUp(Exception):
    """The runner's time limit has passed."""


def _ignore(_: int) -> None:
    """The tick of a job that runs out of our reach."""


class Runner:
    """Runs jobs in this thread, in threads of its own, or on the user's executor.

    Args:
        n_jobs: The number of threads; by default, or for -1, one per core.
        executor: Runs the jobs instead, if given.
        progress: A function that receives `Progress` in the calling thread; True or False for a
            bar or none; by default a bar on long work in a terminal or notebook.

    Attributes:
        unfinished: Set by a fitter. Given the reason, it makes the result of stopping now.
        steps: About how many its jobs have taken in all, whichever way they ran.
    """

    def __init__(
        self,
        n_jobs: int | None = None,
        executor: Executor | None = None,
        progress: ProgressOption = None,
    ) -> None:
        all_cores = n_jobs is None or n_jobs == -1
        self._n_jobs = (os.cpu_count() or 1) if all_cores else whole_number("n_jobs", n_jobs, 1)
        if hasattr(executor, "get_executor"):  # a Dask client
            executor = cast(Any, executor).get_executor(pure=False)
        if executor is not None and not hasattr(executor, "submit"):
            raise ArgumentTypeError("executor must be a concurrent.futures.Executor.")
        self._executor = executor
        self._pool = ThreadPoolExecutor(self._n_jobs, "ergmx")  # it starts no thread until used
        wants_bar = _is_interactive() if progress is None else progress is True
        self._bar = _Bar(0 if progress else _SECONDS_BEFORE_BAR) if wants_bar else None
        self._listener = progress if callable(progress) else self._bar
        self._stop, self._lock = threading.Event(), threading.Lock()
        self._deadline, self.steps = math.inf, 0
        self.unfinished: Callable[[str], Any] | None = None
        self.begin("Sampling")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._pool.shutdown(cancel_futures=True)
        if self._bar:
            self._bar.close()

    def begin(self, stage: str) -> None:
        self._stage, self._done, self._planned = stage, 0, 0

    def limit_time(self, seconds: float) -> None:
        """Raise `TimeIsUp` from any work after this long, or sooner if a limit is set already."""
        self._deadline = min(self._deadline, time.monotonic() + seconds)

    def run(self, jobs: Sequence[Callable[[Tick], T]], steps: int, threads: bool = True) -> list[T]:
        """The jobs' results in order. `steps` is about how many they will take in all."""
        self._planned, self.steps = self._done + steps, self.steps + steps
        alone = not threads or self._n_jobs == 1 or len(jobs) == 1 or steps < _MIN_THREADED_STEPS
        if self._executor is None and alone:
            return [job(self._count_and_report) for job in jobs]
        executor, tick = (self._executor, _ignore) if self._executor else (self._pool, self._count)
        futures = [executor.submit(job, tick) for job in jobs]
        try:
            while wait(futures, _POLL_SECONDS, FIRST_EXCEPTION).not_done:
                for future in futures:
                    if future.done():
                        future.result()  # a failure must not wait for the other jobs
                self._report()
            self._done = max(self._done, self._planned)
            self._report()
            return [future.result() for future in futures]
        finally:
            for future in futures:
                future.cancel()

    def report(self, done: int, planned: int) -> None:
        """Show the progress of work that the caller does itself."""
        self._done, self._planned = done, planned
        self._report()

    def _count(self, steps: int) -> None:
        if self._stop.is_set():
            raise CancelledError
        with self._lock:
            self._done += steps

    def _count_and_report(self, steps: int) -> None:
        self._count(steps)
        self._report()

    def _report(self) -> None:
        if time.monotonic() > self._deadline:
            raise TimeIsUp
        if self._listener:
            self._listener(Progress(self._stage, self._done, max(self._done, self._planned)))


def _is_interactive() -> bool:
    return "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())


class _Bar:
    def __init__(self, delay: float) -> None:
        from tqdm import tqdm

        layout = "{desc}: {percentage:3.0f}%|{bar}| {n_fmt}/{total_fmt} [{elapsed}]"
        self._bar: Any = tqdm(
            total=1, delay=delay, leave=False, unit_scale=True, miniters=0, bar_format=layout
        )

    def __call__(self, progress: Progress) -> None:
        self._bar.desc, self._bar.total = progress.stage, max(progress.planned, 1)
        self._bar.n = progress.done
        self._bar.update(0)

    def close(self) -> None:
        self._bar.close()
