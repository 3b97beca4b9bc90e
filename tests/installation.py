"""What any installation must be able to do, wherever it came from."""

import os
import re

from conftest import TESTS, Tool, installed, run_shell


def check_links(manual):
    """Some viewers take `..` off the path as written, and others follow symbolic links first."""
    pages = [manual / "README.md", *manual.glob("docs/*.md"), *(manual / "samples").rglob("*.md")]
    links = [
        page.parent / target
        for page in pages
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    ]
    assert manual / "samples/hosts/../../docs/installing.md" in links
    assert [link for link in links if not link.exists()] == []
    assert [link for link in links if not os.path.exists(os.path.normpath(link))] == []


def check_installation(prefix, folder):
    check_links(prefix / "share/doc/stnc")
    stnc = Tool(prefix / "bin/stnc")
    modules = sorted(path.stem for path in (TESTS.parent / "stdlib").glob("*.stn"))
    assert modules
    uses = "".join(f"use std.{name}\n" for name in modules)
    (folder / "cube.stn").write_text(uses + "kernel k(x: i64, out r: i64) { r = x * x * x }\n")
    script = "stnc build cube.stn --driver --depfile rule --cflags=-O0 && ./cube x=3"
    assert run_shell(script, folder, prefix) == "r = 27\n"
    assert "write x=3" in Tool(folder / "cube")("--x", 3, status=2).stderr
    rule = (folder / "rule").read_text().replace("\\ ", " ")
    assert all(f"{prefix}/share/stnc/stdlib/{name}.stn" in rule for name in modules)

    stnc("check", prefix / "share/stnc/samples/heat2d.stn")
    page = installed("man")("stnc", MANPATH=str(prefix / "share/man"), MANWIDTH="200").stdout
    assert all(word in page for word in ["SYNOPSIS", "--strict-fp", "XDG_CACHE_HOME"])
    for path in [
        "doc/stnc/docs/language.md",
        "cmake/stnc/stncConfig.cmake",
        "vim/vimfiles/syntax/stn.vim",
        "stnc/vscode/stn.tmLanguage.json",
        "bash-completion/completions/stnc",
    ]:
        assert (prefix / "share" / path).is_file()
