"""File names, comments and messages stay text in C, Python, Fortran and make."""

import os
import sys
from pathlib import Path

import pytest
from conftest import Tool, installed

pytestmark = pytest.mark.usefixtures("workdir")

MARKS = "*/ /* ' ''' %n %s @NAME@ $(x) `x` ??/ é \u202e"
PROGRAM = f'''## {MARKS} """ \\
map m[n, 1] -> Things
set Things
## data/*.npy \\N \\
kernel k(
  ## {MARKS} \\
  a: i64) {{
  require a > 0 else "{MARKS} \\" {{a}} \\\\"  # \\
}}
'''
HOSTS = {
    "host.c": """#include <stdio.h>
        #include "NAME.h"
        int main(void) {
            NAME_context *context = NAME_context_new();
            return NAME_k(context, 0) != STN_ERROR_REQUIRE || puts(NAME_context_error(context)) < 0;
        }""",
    "host.f90": """use NAME
        use iso_c_binding
        type(NAME_context) :: context
        context = NAME_context_new()
        if (NAME_k(context, 0_c_int64_t) == NAME_error_require) &
          print '(a)', NAME_context_error(context)
        end""",
    "host.py": """import NAME
try:
    NAME.k(0)
except NAME.RequireError as error:
    print(error)""",
}


def test_a_message_reaches_each_host_unchanged(stnc: Tool) -> None:
    source = os.fsdecode(b"-2 \"a' %n $(x) \xff\n\\.stn")
    Path(source).write_text(PROGRAM)
    stnc("build", "--cflags=-O0 -std=c11 -Wall -Wextra -Werror", "--", source)
    for name, text in HOSTS.items():
        Path(name).write_text(text.replace("NAME", "n2_a_n_x"))
    link = ["libn2_a_n_x.a", "-fopenmp", "-lm", "-o"]
    installed("cc")("-std=c99", "-Wall", "-Werror", "host.c", *link, "c")
    installed("gfortran")("-cpp", "n2_a_n_x.f90", "host.f90", *link, "fortran")
    for done in (Tool("./c")(), Tool("./fortran")(), Tool(sys.executable)("host.py")):
        assert done.stdout == f'-2 "a\' %n $(x) \ufffd\n\\.stn:8: {MARKS} " 0 \\\n'


@pytest.mark.parametrize(
    "stem", ["", ".", "---", "1", "温度" * 40, "x" * 251, "class", "a.b c"], ids=lambda s: s[:6]
)
def test_any_file_name_gives_a_module_that_python_can_name(stnc: Tool, stem: str) -> None:
    Path(f"{stem}.stn").write_text("kernel k() {}")
    stnc("emit", f"./{stem}.stn", "-o", "out")
    (module,) = Path("out").glob("*.py")
    compile(f"{module.read_text()}import {module.stem}", module, "exec")
    installed("cc")("-fsyntax-only", module.with_suffix(".h"))


@pytest.mark.parametrize("name", ["a b", "$(error run) #1", "12:30", "a\\ b"])
def test_make_reads_a_path_in_a_depfile_as_one_file(stnc: Tool, name: str) -> None:
    os.mkdir(name)
    source = Path(name, "k.stn")
    source.write_text("kernel k() {}")
    stnc("emit", source, "--depfile=k.d")
    Path("Makefile").write_text("include k.d\n./k.c:\n\t@echo remade\n")
    os.utime(source, (1, 1))
    installed("make")("--question", "k.c")
    os.utime("k.c", (0, 0))
    assert installed("make")("--silent", "k.c").stdout == "remade\n"


@pytest.mark.parametrize("name", ["a;b.stn", "a\nb.stn"])
def test_a_path_that_make_would_run_is_refused(stnc: Tool, name: str) -> None:
    Path(name).write_text("kernel k() {}")
    assert "no way to quote" in stnc("emit", name, "--depfile=k.d", status=2).stderr
    assert os.listdir() == [name]
