"""Classes that saved files name, and that turn into today's as they are loaded."""

from typing import Any

from tverskyml.datasets.files.options import OPTIONS, ReadOptions, Remembered


class Roles:
    """What both 0.1.0 releases remembered of a file, with the options among the rest."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        options = {name: value for name, value in state.items() if name in OPTIONS}
        options |= {f"{role}_column": state.get(role) for role in ("id", "group", "weight")}
        today = Remembered(
            ReadOptions(**options),
            tuple(filter(None, [state.get("tags")])),
            by_position=state.get("by_position", False),
            numbered=state.get("numbered", False),
            forms=state.get("forms") or {},
        )
        vars(self).update(vars(today))
        self.__class__ = Remembered  # type: ignore[assignment]
