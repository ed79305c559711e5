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
    return {
        "cpu": processor(info.read_text() if info.exists() else ""),
        "cores": joblib.cpu_count(),
        "system": f"{platform.system()} {platform.machine()}",
    }


def processor(cpuinfo: str) -> str:
    """With its generation, since cloud machines of very different speeds share one name."""
    found = re.search(r"cpu family\s*: (\d+)\nmodel\s*: (\d+)\nmodel name\s*: (.+)", cpuinfo)
    if not found:
        return platform.processor() or platform.machine()
    return f"{found[3]} (family {found[1]}, model {found[2]})"


def peak_memory() -> int:
    """The most bytes that this process has held, or 0 where the system does not say."""
    if sys.platform == "win32":
        return 0
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024
