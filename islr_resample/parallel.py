"""Run many small jobs, here or through joblib, with a progress bar once they take a while."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from importlib.util import find_spec
from typing import Any, TypeVar

T = TypeVar("T")

SECONDS_BEFORE_PROGRESS = 2.0


def run_tasks(
    function: Callable[[Any], T], tasks: Iterable[Any], *, total: int, n_jobs: int | None, unit: str
) -> Iterator[T]:
    """Yield ``function(task)`` for each task, in order; `tasks` is consumed lazily."""
    if count_workers(n_jobs) == 1:
        results: Iterable[T] = map(function, tasks)
    else:
        from joblib import Parallel, delayed, parallel, wrap_non_picklable_objects

        # The multiprocessing backend can neither stream its results nor send a lambda.
        can_stream = parallel.get_active_backend()[0].supports_return_generator
        call = delayed(function if can_stream else wrap_non_picklable_objects(function))
        workers = Parallel(n_jobs, return_as="generator" if can_stream else "list")
        results = workers(map(call, tasks))
    return with_progress(results, total=total, unit=unit)


def count_workers(n_jobs: int | None) -> int:
    """Return the number of workers that joblib would use, inside ``parallel_config`` too."""
    if n_jobs is None and "joblib" not in sys.modules:
        return 1  # No backend can be active, so spare the import.
    from joblib import effective_n_jobs

    return effective_n_jobs(n_jobs)


def with_progress(results: Iterable[T], *, total: int, unit: str) -> Iterator[T]:
    """Pass results on, with a bar after two seconds."""
    remaining, start = iter(results), time.monotonic()
    is_wanted = os.environ.get("ISLR_RESAMPLE_PROGRESS") != "0"
    for done, result in enumerate(remaining, 1):
        yield result
        is_slow = time.monotonic() - start > SECONDS_BEFORE_PROGRESS
        # A downloaded notebook may run where tqdm is not installed.
        if is_slow and done < total and is_wanted and find_spec("tqdm"):
            from tqdm.auto import tqdm

            yield from tqdm(remaining, total=total, initial=done, unit=unit, leave=False)
