"""The one error that users are meant to read."""

from collections.abc import Iterable
from itertools import islice


class InputError(ValueError):
    """A fault in the user's files or settings. The message names the cause and the way out."""


def examples(values: Iterable[object], limit: int = 3) -> str:
    """The first few values, quoted and shortened, for an error message."""
    shown = [repr(str(value)[:60]) for value in islice(values, limit + 1)]
    return ", ".join([*shown[:limit], "..."] if len(shown) > limit else shown)
