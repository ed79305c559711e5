"""How large a file may be. Each limit is checked before the memory is spent."""

from tverskyml._util.errors import UserError

LIMITS = {
    "bytes once decompressed": 2**30,
    "bytes in a line": 2**24,
    "bytes of label XML": 2**24,
    "levels of nesting": 64,
    "lines": 10_000_000,
    "columns": 1_000_000,
    "cells": 50_000_000,
    "merged cells": 1_000_000,
    "labels that are set or unknown": 50_000_000,
    "categories": 10_000,
}


def check_limit(place: object, amount: int, unit: str) -> None:
    if amount > LIMITS[unit]:
        raise UserError(
            f"{place}: more than {LIMITS[unit]:,} {unit}, which is the limit. "
            "Reduce the file, or load it yourself and pass arrays to the estimators."
        )
