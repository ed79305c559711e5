"""The optional libraries that some rivals wrap."""

import importlib
from typing import Any

from tverskyml._util.errors import UserError

_FIXES = {"lightgbm": ("lightgbm", " On macOS it also needs `brew install libomp`.")}


def optional(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except (ImportError, OSError) as error:
        extra, more = _FIXES.get(module, ("peers", ""))
        raise UserError(
            f"{module} cannot be imported ({error}). Install the extra: `pip install "
            f"'.[{extra}]'` in tverskyml's folder.{more}"
        ) from error
