"""What a long run meets, tried on real processes and files."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import psutil
import pytest
from pandas.testing import assert_frame_equal


def start_and_stall(lab, start):
    """A run with two workers that has stored two of its four folds, and waits in the next."""
    lab.switch_on("waits", value=2)
    process = start("n_jobs=2")
    lab.wait_until(lambda: len(lab.stored()) >= 4 and len(lab.fits()) > 2)
    return process


def all_ended(processes):
    def ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(ended, processes))


def snapshot():
    return {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}


def test_killed_run_holds_its_folder_only_while_alive_and_resumes(lab, capsys):
    driver = start_and_stall(lab, lab.start)
    assert lab.run() == 2
    assert "another run is using out" in capsys.readouterr().err

    workers = psutil.Process(driver.pid).children(recursive=True)
    driver.kill()
    lab.wait_until(lambda: all_ended(workers))
    stored = len(lab.stored())
    Path("out/tasks/.cut-short.partial").write_bytes(b"PK")
    lab.switch_off("waits")
    assert lab.run() == 0
    assert lab.provenance()["work"]["entries_reused"] == stored
    assert not list(Path("out").rglob("*.partial"))
    assert_frame_equal(lab.scores(), lab.undisturbed_scores())


def test_kill_between_the_final_renames_leaves_no_mixture(lab):
    lab.run()
    Path("conf/method/first.yaml").write_text("_target_: killer.Probe\nhome: .\nname: first\n")
    Path("conf/killer.py").write_text(
        "import os, sys\n"
        "from probes import Probe\n"
        "def hook(event, arguments):\n"
        "    if event == 'os.rename' and str(arguments[1]).endswith('scores.csv'):\n"
        "        os.kill(os.getpid(), 9)\n"
        "sys.addaudithook(hook)\n"
    )
    assert lab.start("seed=1").wait() == -signal.SIGKILL
    assert not Path("out/provenance.json").exists()
    fits = len(lab.fits())
    assert lab.run("seed=1", "methods=[second]") == 0
    assert len(lab.fits()) == fits


def test_ctrl_c_leaves_no_worker_and_says_how_to_resume(lab):
    driver = start_and_stall(lab, lab.start_afresh)
    workers = psutil.Process(driver.pid).children(recursive=True)
    os.killpg(driver.pid, signal.SIGINT)
    output, _ = driver.communicate(timeout=60)  # the tasks in flight would never end
    assert driver.returncode == 130
    assert "run the same command to resume" in output
    assert "Traceback" not in output
    lab.wait_until(lambda: all_ended(workers))


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("SIGKILL", "n_jobs=2"),
        ("SIGTERM", "n_jobs=2"),
        ("SIGHUP", "n_jobs=2"),
        ("SIGTERM", "n_jobs=1"),
        ("SIGKILL", "n_jobs=2 launcher.backend=loky"),
    ],
)
def test_nothing_outlives_the_command_though_a_method_holds_the_gil(lab, name, words):
    if signal.getsignal(getattr(signal, name)) == signal.SIG_IGN:
        pytest.skip(f"the command would inherit that {name} is ignored, as under nohup")
    lab.switch_on("hangs")
    lab.switch_on("forks")
    driver = lab.start("methods=[second]", *words.split())
    lab.wait_until(lambda: Path("second.helper").exists() and Path("second.helper").read_text())
    started = psutil.Process(driver.pid).children(recursive=True)
    assert int(Path("second.helper").read_text()) in {process.pid for process in started}
    os.kill(driver.pid, getattr(signal, name))
    lab.wait_until(lambda: all_ended(started))


def test_a_kill_loses_no_finished_method_of_a_fold_in_flight(lab):
    lab.switch_on("waits", value=0)
    driver = lab.start("n_jobs=2")
    lab.wait_until(lambda: len(lab.fits()) == 2 and len(lab.stored()) == 4)
    driver.kill()
    driver.wait()
    lab.switch_off("waits")
    assert lab.run() == 0
    assert lab.provenance()["work"]["entries_reused"] == 4


@pytest.mark.parametrize("backend", ["null", "loky"])
def test_a_crash_is_named_by_its_signal_and_shows_where_it_was(lab, capsys, backend):
    lab.switch_on("crashes")
    assert lab.run("n_jobs=2", f"launcher.backend={backend}") == 1
    error = capsys.readouterr().err
    assert "by SIGSEGV" in error
    assert "memory" not in error
    assert "probes.py" in Path("out", lab.provenance()["failures"][0]["traceback"]).read_text()
    assert len(lab.scores()) == 16 - 2


def test_killed_worker_costs_no_result(lab):
    driver = start_and_stall(lab, lab.start)
    os.kill(lab.fits()[-1], signal.SIGKILL)
    lab.switch_off("waits")
    assert driver.wait() == 0
    assert_frame_equal(lab.scores(), lab.undisturbed_scores())


def test_method_that_always_kills_its_worker_fails_alone(lab, capsys):
    lab.switch_on("dies")
    assert lab.run("n_jobs=2") == 1
    output = capsys.readouterr().err
    assert "FAILED second on songs, fold 0: its worker died" in output
    assert "by SIGKILL, perhaps for lack of memory" in output
    assert {(f["method"], f["fold"]) for f in lab.provenance()["failures"]} == {("second", 0)}
    assert len(lab.scores()) == 16 - 2


@pytest.mark.parametrize("words", ["n_jobs=1", "n_jobs=2 launcher.backend=loky"])
def test_method_that_hangs_in_native_code_times_out_alone_and_leaves_no_process(lab, capsys, words):
    lab.switch_on("hangs")
    assert lab.run("methods=[second,first]", "timeout=1", *words.split()) == 1
    assert "FAILED second on songs, fold 0: it timed out" in capsys.readouterr().err
    failures = lab.provenance()["failures"]
    assert {(f["method"], f["fold"]) for f in failures} == {("second", 0)}
    assert "probes.py" in Path("out", failures[0]["traceback"]).read_text()
    assert len(lab.scores()) == 16 - 2
    started = [*lab.fits(), int(Path("second.helper").read_text())]
    lab.wait_until(lambda: all_ended(map(psutil.Process, filter(psutil.pid_exists, started))))


def test_compiling_a_kernel_does_not_count_towards_the_timeout(lab):
    Path("conf/method/first.yaml").write_text("_target_: slow.Compiles\nhome: .\nname: first\n")
    Path("conf/slow.py").write_text(
        "import time\n"
        "from numba.core.event import trigger_event\n"
        "from probes import Probe\n"
        "class Compiles(Probe):\n"
        "    def fit(self, X, Y):\n"
        "        with trigger_event('numba:compile'):\n"
        "            time.sleep(1.5 * (len(X) == 30))\n"
        "        return super().fit(X, Y)\n"
    )
    assert lab.run("methods=[first]", "timeout=1") == 0


def test_method_that_raises_is_reported_and_alone_retried(lab, capsys):
    lab.switch_on("raises")
    assert lab.run("methods=[second,first,br]", "scenarios=[[1,1]]", "report=true") == 1
    (failure,) = lab.provenance()["failures"]
    error = capsys.readouterr().err
    assert "FAILED second on songs, fold 0: RuntimeError: asked to fail" in error
    assert failure["traceback"] in error
    assert "probes.py" in Path("out", failure["traceback"]).read_text()
    assert len(lab.scores()) == 12 - 1
    assert "asked to fail" in Path("out/report.html").read_text("utf-8")

    lab.switch_off("raises")
    assert lab.run("methods=[second,first,br]", "scenarios=[[1,1]]") == 0
    assert (len(lab.fits("first")), len(lab.fits("second"))) == (4, 5)
    assert not list(Path("out").glob("failures/*"))


def test_damaged_tasks_are_noticed_and_rebuilt(lab):
    lab.run()
    before = lab.scores()
    empty, cut, flipped, swapped, whole, *_ = lab.stored()
    empty.write_bytes(b"")
    cut.write_bytes(cut.read_bytes()[:-30])
    content = bytearray(flipped.read_bytes())
    content[150] ^= 1
    flipped.write_bytes(content)
    shutil.copy(whole, swapped)
    assert lab.run() == 0
    assert lab.provenance()["work"]["entries_computed"] == 4
    assert_frame_equal(lab.scores(), before)


def check_fails_cleanly(lab, under, message, *words):
    before = snapshot()
    driver = lab.start_afresh(*words, under=under)
    output, _ = driver.communicate()
    assert driver.returncode == 2
    assert output.splitlines()[-1].startswith("error: out")
    assert message in output
    assert "Traceback" not in output
    assert before.items() <= snapshot().items()


def require(*command):
    if not shutil.which(command[0]) or subprocess.run(command, capture_output=True).returncode:
        pytest.skip(f"this system does not run `{' '.join(command)}`")


def test_write_that_fails_halfway_leaves_the_earlier_results(lab):
    under = ("prlimit", "--fsize=2000")  # a task fits, scores.csv does not
    require(*under, "true")
    lab.run()
    check_fails_cleanly(lab, under, "File too large", "seed=1")
    assert not list(Path("out").rglob("*.partial"))


def test_read_only_folder_gets_a_clear_error(lab):
    # Root ignores permissions unless it gives that right up.
    under = ("setpriv", "--bounding-set=-dac_override") if os.geteuid() == 0 else ("env",)
    lab.run()
    Path("out/tasks").chmod(0o555)
    require(*under, "test", "!", "-w", "out/tasks")
    check_fails_cleanly(lab, under, "Permission denied", "seed=1")


def test_full_disk_gets_a_clear_error(lab):
    """On a file system of 16 KiB that only the run can see."""
    Path("out").mkdir()
    mount = 'mount -t tmpfs -o size=16k none out && exec "$@"'
    under = ("unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh")
    require(*under, "true")
    check_fails_cleanly(lab, under, "No space left on device. Free some space")
