"""Results on disk, keyed by what they were made from and safe to share between processes."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from filelock import FileLock

from seqenh.io.files import PARTIAL_PREFIX, atomic, remove

_LARGEST_HASHED_FILE = 64 << 20


def _identify(path: Path) -> list[Any]:
    """A small file is known by its content; hashing a genome would cost more than it saves."""
    if path.is_dir():
        return [_identify(part) for part in sorted(path.iterdir()) if part.is_file()]
    status = path.stat()
    if status.st_size > _LARGEST_HASHED_FILE:
        return [str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    return [path.name, hashlib.sha256(path.read_bytes()).hexdigest()]


def fingerprint(inputs: Any) -> str:
    """A short digest of plain values and of the files that any Path among them names."""
    text = json.dumps(inputs, sort_keys=True, default=_identify)
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def cached(shelf: Path, inputs: Any, build: Callable[[Path], object]) -> Path:
    """The folder on `shelf` for these inputs, filled by `build` if no one has made it yet."""
    folder = shelf / fingerprint(inputs)
    if folder.exists():
        return folder
    shelf.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            for abandoned in shelf.glob(f"{PARTIAL_PREFIX}*-{folder.name}"):
                remove(abandoned)
            with atomic(folder) as scratch:
                scratch.mkdir()
                build(scratch)
    return folder
