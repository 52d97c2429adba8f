"""Running many jobs: one after another, in processes of their own, or on a Dask cluster."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor, as_completed

from lighttrack_plugin.cli.console import INTERRUPTED, interrupt, progress
from lighttrack_plugin.cli.job import Job, Outcome, run_job
from lighttrack_plugin.extras import require


def in_turn(jobs: list[Job]) -> Iterator[Outcome]:
    for job in jobs:
        yield (outcome := run_job(job, with_progress=True))
        if outcome.error == INTERRUPTED:
            return


def in_processes(jobs: list[Job], count: int) -> Iterator[Outcome]:
    def stop() -> None:
        for child in multiprocessing.active_children():
            child.terminate()  # which `interrupt` turns into an orderly end

    with ThreadPoolExecutor(count) as threads:
        yield from _gather({threads.submit(_in_own_process, job): job for job in jobs}, stop)


def on_cluster(jobs: list[Job], scheduler: str) -> Iterator[Outcome]:
    with require("distributed", "dask").Client(scheduler) as client:
        executor = client.get_executor(pure=False)
        yield from _gather({executor.submit(run_job, job): job for job in jobs}, lambda: None)


def _in_own_process(job: Job) -> Outcome:
    """In a shared pool, a decoder that crashes would take every other source with it."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _stop_on_signals) as pool:
        return pool.submit(run_job, job).result()


def _stop_on_signals() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, interrupt)


def _gather(pending: dict[Future, Job], stop: Callable[[], None]) -> Iterator[Outcome]:
    """Outcomes as they come. After Ctrl-C nothing new starts, and running jobs report what they kept."""

    def outcome_of(future: Future) -> Outcome:
        error = KeyboardInterrupt() if future.cancelled() else future.exception()
        job = pending.pop(future)
        return Outcome.failed(job, error) if error else future.result()

    try:
        with progress(as_completed(list(pending)), "sources", len(pending)) as futures:
            yield from map(outcome_of, futures)
    except KeyboardInterrupt:
        for future in pending:
            future.cancel()
        stop()
        yield from map(outcome_of, list(pending))
