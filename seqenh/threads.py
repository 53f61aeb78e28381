"""Running independent jobs side by side. It pays where their loops release the GIL."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numba

from seqenh.progress import progress

_MOST_THREADS = 4  # each may hold a chromosome


def in_threads(job: Callable[..., None], cases: Iterable[tuple[Any, ...]], label: str) -> None:
    """Call `job` with each tuple of arguments. A failure cancels the calls that have not begun."""
    cases = list(cases)
    with ThreadPoolExecutor(min(numba.get_num_threads(), _MOST_THREADS)) as pool:
        list(progress(pool.map(lambda case: job(*case), cases), label, total=len(cases)))
