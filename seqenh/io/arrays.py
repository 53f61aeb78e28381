"""Arrays too large to hold, written to a .npy file a row at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from seqenh.io.files import atomic

RowWriter = Callable[[np.ndarray], object]


@contextmanager
def writing_array(path: Path, shape: tuple[int, ...]) -> Iterator[RowWriter]:
    """Yield a function that appends one row, as float32."""
    header = {"descr": "<f4", "fortran_order": False, "shape": shape}
    with atomic(path) as scratch, scratch.open("wb") as handle:
        np.lib.format.write_array_header_1_0(handle, header)
        yield lambda row: handle.write(row.astype("<f4").tobytes())
