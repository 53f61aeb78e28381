"""Counting set bits in one instruction, inside compiled loops."""

import numba


@numba.extending.intrinsic
def popcount(context, value):  # type: ignore[no-untyped-def]
    """At the value's own width: numba would widen it to 64 bits, a quarter of the lanes."""
    return value(value), lambda _, builder, __, arguments: builder.ctpop(arguments[0])
