"""The optional libraries that some rivals wrap."""

from collections.abc import Iterator
from contextlib import contextmanager

from tverskyml._util.errors import UserError


@contextmanager
def from_extra(extra: str, more: str = "") -> Iterator[None]:
    """Around an import statement, by which a study knows to record that library's version."""
    try:
        yield
    except (ImportError, OSError) as error:
        raise UserError(
            f"this method's library cannot be imported ({error}). Install the extra: `pip install "
            f"'.[{extra}]'` in tverskyml's folder.{more}"
        ) from error
