"""Digests and seeds that are the same on every machine."""

import hashlib
import json


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=repr).encode()).hexdigest()


def derive_seed(*identity: object) -> int:
    """A seed below 2³¹ that depends on ``identity`` alone."""
    return int(digest(*identity), 16) % 2**31
