import lzma
import random
import struct

import pytest

from tverskyml._util.errors import UserError
from tverskyml.datasets.catalog.preprocessing import preprocess
from tverskyml.datasets.catalog.rda import read_rda


def integers(*values):
    return struct.pack(f">{len(values)}i", *values)


def text(value):
    return integers(0x40009, len(value)) + value.encode()


def pair(tag, value):
    return integers(0x402, 1) + text(tag) + value + integers(254)


def vector(value):
    """R's serialisation of a named list, or of a vector of strings, integers or doubles."""
    if isinstance(value, dict):
        items = b"".join(map(vector, value.values()))
        return integers(0x213, len(value)) + items + pair("names", vector(list(value)))
    if isinstance(value[0], str):
        return integers(16, len(value)) + b"".join(map(text, value))
    if isinstance(value[0], int):
        return integers(13, len(value), *value)
    return integers(14, len(value)) + struct.pack(f">{len(value)}d", *value)


MAGIC = b"RDX2\nX\n" + integers(2, 0x30200, 0x20300)
FRAME = {
    "y": [1.0, 0.0, 1.0],
    "word": [0.0, 0.5, 2.0],
    "blob": list("011"),
    ".labelcount": [1, 0, 1],
}
MLDR = {"dataset": FRAME, "attributesIndexes": [2, 3], "labels": {"index": [1.0]}}
CONTENT = MAGIC + pair("toy", vector(MLDR))


def test_columns_are_located_by_the_indexes_and_the_rest_left_out(write):
    dataset = preprocess(read_rda(write("toy.rda", lzma.compress(CONTENT))), None, {})
    assert (dataset.feature_names, dataset.nominal) == (("word", "blob"), {1: 2})
    assert dataset.X.tolist() == [[0, 0], [0.5, 1], [2, 1]]
    assert dataset.Y.tolist() == [[1], [0], [1]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CONTENT[:-30], "cut off"),
        (CONTENT.replace(b"RDX2", b"RDX3"), "version 2"),
        (MAGIC + integers(19, 1) * 1000, "nesting"),
        (MAGIC + integers(14, 2**31 - 1), "limit"),
    ],
)
def test_bad_file_is_refused(content, message, write):
    with pytest.raises(UserError, match=message):
        read_rda(write("toy.rda", content))


def test_damaged_file_gives_a_table_or_our_error(write):
    rng, refused = random.Random(0), 0
    for _ in range(500):
        content = bytearray(CONTENT)
        content[rng.randrange(len(content))] = rng.choice(b"\0\1\2\4\x0d\x10\x13\x7f\xfe\xff")
        try:
            read_rda(write("toy.rda", bytes(content)))
        except UserError:
            refused += 1
    assert 0 < refused < 500
