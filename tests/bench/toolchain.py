"""Builds and installs what the benchmark runs, and keeps it for the next run."""

import ctypes
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

BENCH = Path(__file__).resolve().parent
BUILD = BENCH / "build"

CC = shlex.split(os.environ.get("CC", "cc"))
ON_X86 = os.uname().machine == "x86_64"
C_FLAGS = ("-O3", "-march=native" if ON_X86 else "-mcpu=native", "-fopenmp")
# gcc keeps to 256 bits on most processors that have 512, and either may be faster.
VECTOR_WIDTHS = [(), ("-mprefer-vector-width=512",)] if ON_X86 else [()]


class ToolError(Exception):
    """A compiler or installer failed."""


def run_tool(*command: object) -> str:
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, capture_output=True, text=True, check=False)
    except OSError as error:
        raise ToolError(f"cannot run {words[0]}: {error.strerror}") from error
    if done.returncode != 0:
        raise ToolError(f"{shlex.join(words)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def stnc() -> Path:
    return Path(os.environ.get("STNC", BENCH.parents[1] / "build" / "stnc")).resolve()


def program_path(program: str) -> Path:
    return BENCH / "programs" / f"{program}.stn"


@cache
def _native_macros() -> bytes:
    """Names the C compiler's version and the processor's features."""
    return run_tool(*CC, *C_FLAGS, "-dM", "-E", "-x", "c", os.devnull).encode()


def cached(name: str, sources: Sequence[Path], flags: Sequence[str] = ()) -> Path:
    """A path that changes with the sources, the flags, the C compiler and the processor."""
    parts = [_native_macros(), *map(str.encode, flags), *map(Path.read_bytes, sources)]
    folder = BUILD / "cache"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{name}-{hashlib.sha256(b''.join(parts)).hexdigest()[:16]}"


def build_program(program: str) -> Path:
    """The folder that `stnc build` fills, with default options."""
    source = program_path(program)
    folder = cached(program, [source, stnc()])
    if not (folder / f"lib{program}.so").exists():
        run_tool(stnc(), "build", source, "-o", folder)
    return folder


def load_c(source: Path, *extra_flags: str) -> ctypes.CDLL:
    flags = (*C_FLAGS, *extra_flags, "-shared", "-fPIC")
    library = cached(source.stem, [source, *sorted(source.parent.glob("*.h"))], flags)
    if not library.exists():
        run_tool(*CC, *flags, source, "-o", library, "-lm")
    return ctypes.CDLL(str(library))


def install(package: str) -> None:
    """Adds a pinned package to the virtual environment that `run` has made."""
    wanted = BENCH / "requirements" / f"{package}.txt"
    installed = Path(sys.prefix) / wanted.name
    if not installed.exists() or installed.read_text() != wanted.read_text():
        print(f"Installing {package}", file=sys.stderr)
        run_tool(sys.executable, "-m", "pip", "install", "--requirement", wanted)
        shutil.copy(wanted, installed)
