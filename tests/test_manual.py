"""Runs the code blocks of the README and the manual, with an installed stnc.

A page's blocks run in order in one folder, which starts with the samples, the README's heat.stn,
start.npy and start.png.

| Fence | What happens |
| stn | It must be a whole program without warnings. |
| sh, python | It is run, and must succeed. |
| LANGUAGE NAME | It is saved as the file NAME, for a later block to use. |
| sh slow | It builds stnc afresh, so test_packages.py runs it. |
| sh gpu, python gpu | Nothing: it needs a GPU. Other blocks get the emulation for CUDA. |
| text | Nothing: it is output. |
"""

import shlex
import shutil

import numpy as np
import pytest
from conftest import EMULATED_NVCC, TESTS, run_shell
from manual import blocks_of
from PIL import Image

ROOT = TESTS.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def is_run_elsewhere(block):
    # The benchmark downloads its peers; test_bench.py runs the rest of it.
    return block.note in ("slow", "gpu") or block.text.startswith("tests/bench/run")


def furnish(folder, prefix):
    (heat,) = (block for block in blocks_of(ROOT / "README.md") if block.note == "heat.stn")
    (folder / "heat.stn").write_text(heat.text)
    start = np.random.default_rng(0).random((64, 96), np.float32)
    np.save(folder / "start.npy", start)
    Image.fromarray(np.uint8(255 * start)).save(folder / "start.png")
    shutil.copytree(prefix / "share/stnc/samples", folder / "samples")
    (folder / "build").mkdir()
    (folder / "build/stnc").symlink_to(prefix / "bin/stnc")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_blocks_work(stnc, prefix, page, tmp_path):
    furnish(tmp_path, prefix)
    unused = []
    for block in blocks_of(page):
        print(f"{page}:{block.line}")
        if block.language == "text" or is_run_elsewhere(block):
            continue
        if block.language == "stn":
            program = tmp_path / (block.note or "example.stn")
            program.write_text(block.text, encoding="utf-8")
            assert stnc("check", program).stderr == ""
        elif block.note:
            (tmp_path / block.note).write_text(block.text, encoding="utf-8")
            unused.append(block.note)
        else:
            scripts = {"sh": block.text, "python": f"python3 -c {shlex.quote(block.text)}"}
            assert block.language in scripts, "give the block a file name, or call it text"
            run_shell(scripts[block.language], tmp_path, prefix, CUDACXX=f"'{EMULATED_NVCC}'")
            unused.clear()
    assert unused == [], "no command follows these files"
