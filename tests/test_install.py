"""The pins and `make setup` on platforms that are only simulated here."""

import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("python", ["3.11", "3.14", "3.15"])
@pytest.mark.parametrize("system", ["linux x86_64", "darwin arm64", "darwin x86_64", "win32 AMD64"])
def test_each_package_has_one_pin_on_each_platform(python, system):
    names = ("python_version", "sys_platform", "platform_machine")
    environment = dict(zip(names, [python, *system.split()], strict=True))
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    active = Counter(pin.name for pin in pins if not pin.marker or pin.marker.evaluate(environment))
    assert active == {pin.name: 1 for pin in pins}


@pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
@pytest.mark.parametrize(
    ("minor", "system", "newest"),
    [(10, "linux", 15), (16, "linux", 15), (14, "darwin", 13), (15, "linux", 0), (13, "darwin", 0)],
)
def test_make_says_at_once_which_pythons_it_supports(minor, system, newest, tmp_path):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "python.py").write_text(
        "import platform, sys\n"
        f"sys.version_info, sys.platform = (3, {minor}, 0), {system!r}\n"
        "platform.machine = lambda: 'x86_64'\n"
        "exec(sys.argv[2]) if sys.argv[1] == '-c' else sys.exit('went on to install')\n"
    )
    command = ["make", "setup", f"PYTHON={sys.executable} python.py"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr
    assert (f"Python 3.11 to 3.{newest} is needed" if newest else "went on to install") in printed
