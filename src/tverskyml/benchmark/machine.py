"""The machine that this process runs on."""

import platform
import re
import sys
from functools import cache
from pathlib import Path
from typing import Any

import joblib


@cache
def hardware() -> dict[str, Any]:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    return {
        "cpu": model[1] if model else platform.processor() or platform.machine(),
        "cores": joblib.cpu_count(),
        "system": f"{platform.system()} {platform.machine()}",
    }


def peak_memory() -> int:
    """The most bytes that this process has held, or 0 where the system does not say."""
    if sys.platform == "win32":
        return 0
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024
