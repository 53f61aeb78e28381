"""Progress bars that stay out of the way of quick jobs and log files."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress(items: Iterable[Any] | None, label: str, **options: Any) -> tqdm:
    interval = 0.2 if sys.stderr.isatty() else 10
    return tqdm(items, desc=label, delay=2, mininterval=interval, leave=False, **options)
