"""Every `stn` block in the README and the manual is a whole, valid program."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from conftest import TESTS, Tool

ROOT = TESTS.parent
BLOCK = re.compile(r"^```stn\n(.*?)^```", re.MULTILINE | re.DOTALL)


def examples() -> Iterator[Any]:
    for page in sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/**/*.md")]):
        text = page.read_text(encoding="utf-8")
        for block in BLOCK.finditer(text):
            line = text.count("\n", 0, block.start()) + 1
            yield pytest.param(block[1], id=f"{page.name}:{line}")


@pytest.mark.parametrize("program", list(examples()))
def test_example_is_valid(stnc: Tool, program: str, tmp_path: Path) -> None:
    (tmp_path / "example.stn").write_text(program, encoding="utf-8")
    assert stnc("check", tmp_path / "example.stn").stderr == ""
