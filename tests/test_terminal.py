"""What a user at a terminal meets: help, the progress bar, Ctrl-C, --time and --driver."""

import os
import pty
import re
import select
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest
from conftest import TESTS, Tool
from PIL import Image

ENDLESS = ["diffuse", "steps=1_000_000_000_000"]


@pytest.fixture(autouse=True)
def plate(hosts, workdir):
    shutil.copy(hosts / "plate.stn", workdir)


class Terminal:
    """A process whose standard error is a terminal."""

    def __init__(self, command, environment):
        self.screen, device = pty.openpty()
        self.text = ""
        self.process = subprocess.Popen(
            command,
            stderr=device,
            env=os.environ | {"TERM": "xterm"} | environment,
            # A test runner that was started in the background would hand on SIG_IGN.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            start_new_session=True,
        )
        os.close(device)

    def read_until(self, pattern):
        with suppress(OSError):  # the process has ended
            while not re.search(pattern, self.text) and select.select([self.screen], [], [], 200)[0]:
                self.text += os.read(self.screen, 4096).decode()
        assert re.search(pattern, self.text), self.text

    def press_ctrl_c(self):
        os.killpg(self.process.pid, signal.SIGINT)
        return self.process.wait(200)


@contextmanager
def terminal(*command, **environment):
    session = Terminal(command, environment)
    try:
        yield session
    finally:
        session.process.kill()
        session.process.wait()
        os.close(session.screen)


def test_help_lists_what_a_kernel_takes(stnc, hosts):
    text = stnc("run", TESTS.parent / "samples/heat2d.stn", "--help", CC="absent").stdout
    assert re.search(r"in +alpha: f32 = 0.2\n +The diffusion number", text)
    assert re.search(r"size +nx = 2048", text)
    assert stnc("run", hosts / "mesh.stn", "-h").stdout.count("kernel multiply\n") == 1
    text = stnc("run", hosts / "mesh.stn", "degrees", "--help").stdout
    assert "map ends[Edges, 2] -> Nodes" in text
    assert "multiply" not in text


def test_time_gives_rates_that_agree_with_the_counts(stnc):
    text = stnc("run", "plate.stn", "diffuse", "ny=900", "nx=900", "--time", "--count").stderr
    figures = {name: float(value) for name, value in re.findall(r"(\w+): ([-+.e\d]+)", text)}
    share, bound = map(float, re.search(r"(\d+)% of this machine's bound of (\S+)", text).groups())
    billions = figures["time"] * 1e9
    assert figures["rate"] == pytest.approx(figures["evaluations"] / billions, rel=0.01)
    assert figures["memory"] == pytest.approx(figures["moved_bytes"] / billions, rel=0.01)
    assert share == pytest.approx(100 * figures["memory"] / bound, rel=0.02, abs=1)


@pytest.mark.parametrize("target", ["cpu", "ref"])
def test_ctrl_c_erases_the_bar_and_saves_nothing(stnc, workdir, target):
    line = ["run", "plate.stn", *ENDLESS, "--save=u=u.npy", "--target", target]
    with terminal(stnc.path, *line) as session:
        session.read_until(r"\[\.{30}\] 0% of 1000000000000 steps, .* left")
        assert session.press_ctrl_c() == -signal.SIGINT
        session.read_until(r"\r\x1b\[K$")
    assert os.listdir(workdir) == ["plate.stn"]


def test_a_loop_without_a_count_shows_its_steps(stnc):
    Path("wait.stn").write_text("kernel k(out r: i64) { repeat { r += 1; if r < 0 { break } } }\n")
    with terminal(stnc.path, "run", "wait.stn", "--target=ref") as session:
        session.read_until(r"\x1b\[K\d+ steps")


def test_tuning_shows_its_budget(stnc):
    with terminal(stnc.path, "tune", "plate.stn", "diffuse", "--budget=1000") as session:
        session.read_until(r"% of 1000 seconds")
        assert session.press_ctrl_c() == -signal.SIGINT
    assert not Path("plate.tune").exists()


def test_ctrl_c_during_compilation_leaves_no_files(stnc, workdir):
    (workdir / "scratch").mkdir()
    # stnc holds back a compiler's messages, so this one speaks through stnc's own terminal.
    compiler = "sh -c 'echo compiling > /proc/$PPID/fd/2; exec sleep 300'"
    with terminal(stnc.path, "build", "plate.stn", CC=compiler, TMPDIR="scratch") as session:
        session.read_until("compiling")
        assert os.listdir("scratch")
        assert session.press_ctrl_c() == -signal.SIGINT
    assert {path.name for path in workdir.rglob("*")} == {"plate.stn", "scratch"}


INTERRUPTED_HOST = """
import sys, threading
import numpy as np, plate
context, u = plate.Context(), np.ones((8, 8), "f4")
context.set_progress({callback})
def announce():
    while u[0, 0] == 1:
        pass
    print("running", file=sys.stderr)
threading.Thread(target=announce).start()
try:
    context.diffuse(u, steps=10**12)
except KeyboardInterrupt:
    print("stopped", context.divide(7, 2), file=sys.stderr)
"""


@pytest.mark.parametrize("callback", ["None", "lambda done, total: False"])
def test_ctrl_c_reaches_python(libraries, callback):
    host = INTERRUPTED_HOST.format(callback=callback)
    with terminal(sys.executable, "-c", host, PYTHONPATH=str(libraries)) as session:
        session.read_until("running")
        assert session.press_ctrl_c() == 0
        session.read_until("stopped 3")


def test_driver_is_a_program_that_takes_the_arguments_of_run(stnc):
    # The driver has a function named canvas_fill too.
    Path("canvas.stn").write_text(
        "## Fills.\nkernel fill(out u: u8[2, n], value: i64) { u = value }\n"
        + Path("plate.stn").read_text()
    )
    stnc("build", "canvas.stn", "--driver", "-o", "out", "--cflags=-O0")
    program = Tool(Path(shutil.move("out/canvas", "alone")).resolve())
    shutil.rmtree("out")
    assert program("divide", "a=7", "b=2", PATH="").stdout == "quotient = 3\n"
    program("--save", "u=u.png", "fill", "n=3", "--threads=2", "value=9")
    assert np.array_equal(Image.open("u.png"), np.full((2, 3), 9))
    assert re.search("--save.*kernel fill\nFills.", program("fill", "--help").stdout, re.DOTALL)
    assert "canvas: error: " in program("divide", "a=7", "b=0", status=1).stderr
    for wrong in ["--fast", "--depth=0", "c=1"]:
        assert wrong.split("=")[0] in program("divide", "a=7", "b=2", wrong, status=2).stderr
    with terminal(program.path, *ENDLESS) as session:
        session.read_until("steps")
        assert session.press_ctrl_c() == -signal.SIGINT
