"""`stnc tune` and its file. Which candidate wins depends on the machine, so no test asks."""

import configparser
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import TESTS, Tool

VERSION_1 = (TESTS / "tunings" / "version_1.tune").read_text()
HEADER = "[tuning]\nversion = 1\n"
TUNING = Path("plate.tune")
DIFFUSE = ["plate.stn", "diffuse", "u=1", "ny=40", "nx=200", "steps=8", "--threads=1"]
BRIEFLY = "--budget=0.001"


@pytest.fixture(autouse=True)
def folder(hosts: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """The current directory, which holds only plate.stn."""
    shutil.copy(hosts / "plate.stn", tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def groups(path: Path = TUNING) -> dict[str, dict[str, str]]:
    parser = configparser.ConfigParser()
    parser.read_string(path.read_text())
    return {name: dict(parser[name]) for name in parser.sections()}


def counted(stnc: Tool, *options: str) -> str:
    """The results and the counts of a run, which between them show its schedule."""
    done = stnc("run", *DIFFUSE, "--count", *options)
    return done.stdout + done.stderr


def emitted(stnc: Tool, *options: str) -> str:
    stnc("emit", "plate.stn", *options)
    return Path("plate.c").read_text()


def test_tuning_changes_neither_inputs_nor_results(stnc: Tool, folder: Path) -> None:
    np.save("u.npy", np.random.default_rng(1).random((40, 200), "f4"))
    given = Path("u.npy").read_bytes()
    line = ["plate.stn", "diffuse", "u=u.npy", "steps=8", "--threads=1"]
    done = stnc("tune", *line, "--budget=8")
    report = dict(row.split(": ") for row in done.stdout.splitlines())
    default, best, ratio = (float(report[key].split()[0]) for key in ("default", "best", "ratio"))
    assert ratio == pytest.approx(default / best, abs=0.02)
    assert ratio >= 1
    assert report["saved"] == "plate.tune"
    assert done.stderr == ""
    assert Path("u.npy").read_bytes() == given
    assert {path.name for path in folder.iterdir()} == {"plate.stn", "plate.tune", "u.npy"}
    assert "contract" not in groups()["kernel diffuse"].get("skip", "")

    stnc("run", *line, "--save", "u=tuned.npy")
    stnc("run", *line, "--save", "u=usual.npy", "--no-tuning")
    assert Path("tuned.npy").read_bytes() == Path("usual.npy").read_bytes()


def test_tuning_replaces_its_own_group_and_keeps_the_rest(stnc: Tool) -> None:
    TUNING.write_text(VERSION_1)
    before = groups()
    assert "(the default schedule)" in stnc("tune", *DIFFUSE, BRIEFLY).stdout
    after = groups()
    assert after["tuning"] == {"version": "1"}
    assert after["kernel scale"] == before["kernel scale"]
    assert set(after["kernel diffuse"]) == {"program", "processor"}
    assert VERSION_1.splitlines()[0] in TUNING.read_text()


def test_explain_notices_other_program_text(stnc: Tool) -> None:
    stnc("tune", *DIFFUSE, BRIEFLY)
    text = stnc("explain", "plate.stn").stdout
    assert text.startswith("plate.tune: diffuse is tuned: the default schedule\n\n")
    with Path("plate.stn").open("a") as program:
        program.write("const two = 2\n")
    text = stnc("explain", "plate.stn").stdout
    assert "other program text" in text
    assert "another processor" not in text


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", " \r\n")])
def test_version_1_opens(stnc: Tool, encoding: str, newline: str) -> None:
    TUNING.write_bytes(VERSION_1.replace("\n", newline).encode(encoding))
    text = stnc("explain", "plate.stn", "diffuse").stdout
    assert "diffuse is tuned: width 64, height 16, depth 2, without fuse and block" in text
    assert "other program text" in text
    assert "another processor" in text
    assert "switched off" in text
    by_hand = counted(stnc, "--no-tuning", "--tile=64x16", "--depth=2", "--no-fuse", "--no-block")
    assert counted(stnc) == by_hand != counted(stnc, "--no-tuning")


def test_options_win_over_the_file(stnc: Tool) -> None:
    forced = counted(stnc, "--tile=64", "--depth=4")
    TUNING.write_text(HEADER + "[kernel diffuse]\nwidth = 64\ndepth = 2\nskip = time-tile\n")
    assert counted(stnc, "--depth=4") == forced != counted(stnc)


def test_a_schedule_is_for_its_own_kernel(stnc: Tool) -> None:
    usual = counted(stnc)
    TUNING.write_text(HEADER + "[kernel scale]\ndepth = 1\nskip = tile\n")
    assert counted(stnc) == usual


def test_a_library_holds_the_tiles_and_depends_on_the_file(stnc: Tool) -> None:
    usual = emitted(stnc)
    TUNING.write_text(VERSION_1)
    assert ".tuned = {64, 16, 2}" in emitted(stnc, "--depfile=d")
    assert Path("d").read_text().endswith(": plate.stn plate.tune\n")
    assert emitted(stnc, "--no-tuning", "--depfile=d") == usual
    assert Path("d").read_text().endswith(": plate.stn\n")


def test_a_library_skips_a_pass_only_if_all_kernels_do(stnc: Tool) -> None:
    usual, untiled = emitted(stnc), emitted(stnc, "--no-tile")
    TUNING.write_text(HEADER + "[kernel scale]\nskip = tile\n")
    assert emitted(stnc) == usual
    assert "a library keeps tile" in stnc("explain", "plate.stn").stdout
    kernels = re.findall(r"^kernel \w+", Path("plate.stn").read_text(), re.MULTILINE)
    TUNING.write_text(HEADER + "".join(f"[{kernel}]\nskip = tile\n" for kernel in kernels))
    assert emitted(stnc) == untiled != usual


def test_kernels_and_passes_that_are_gone_do_no_harm(stnc: Tool) -> None:
    usual = emitted(stnc)
    TUNING.write_text(HEADER + "[kernel diffuse]\nskip = polish\n[kernel melt]\ndepth = 2\n")
    assert emitted(stnc) == usual
    text = stnc("explain", "plate.stn").stdout
    assert "no optional pass 'polish'" in text
    assert "melt is ignored" in text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"[tuning]\nversion = 2\n[machine]\nwarp = 32\n", "version 2, from a later stnc"),
        (b"", "no 'version'"),
        (b"[tuning]\nversion = one\n", "not 'one'"),
        (HEADER.encode("utf-16"), "not UTF-8"),
        (HEADER.encode() + b"<<<<<<< HEAD\n", "<<<<<<< HEAD"),
        (HEADER.encode() + b"[diffuse]\n", "found [diffuse]"),
        (HEADER.encode() + b"[kernel diffuse]\ndepht = 2\n", "unknown key 'depht'"),
        (HEADER.encode() + b"[kernel diffuse]\nwidth = -8\n", "'width' in [kernel diffuse]"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_and_left_alone(
    stnc: Tool, content: bytes, cause: str
) -> None:
    TUNING.write_bytes(content)
    for line in (["emit", "plate.stn"], ["run", *DIFFUSE], ["tune", *DIFFUSE]):
        message = stnc(*line, status=1).stderr
        assert "'plate.tune'" in message
        assert cause in message
    assert TUNING.read_bytes() == content
    assert "plate.tune" not in stnc("explain", "plate.stn", "--no-tuning").stdout


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("", 2, "name the kernel"),
        ("diffuse --budget 0", 2, "--budget"),
        ("diffuse --target ref", 2, "interpreter"),
        ("diffuse --save u=u.npy", 2, "does not take --save"),
        ("diffuse u=gone.npy", 1, "gone.npy"),
        ("divide a=13 b=1", 1, "unlucky"),
    ],
)
def test_a_failed_search_saves_nothing(stnc: Tool, line: str, status: int, message: str) -> None:
    assert message in stnc("tune", "plate.stn", *line.split(), status=status).stderr
    assert not TUNING.exists()
