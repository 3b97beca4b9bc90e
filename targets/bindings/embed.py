"""Turns text files into C strings, so that stnc needs no files of its own at run time.

    embed.py OUTPUT.c --text NAME FILE... [--text NAME FILE...]...

The files of one name are joined in order. Includes of the project's own headers are dropped,
because the list already holds those headers.
"""

import argparse
from pathlib import Path


def literal(line: str) -> str:
    """Quotes one line for C. Question marks are escaped, since they could form a trigraph."""
    plain = set(range(ord(" "), ord("~") + 1)) - set(b'"\\?')
    text = "".join(chr(byte) if byte in plain else f"\\{byte:03o}" for byte in line.encode())
    return f'    "{text}\\n"'


def definition(name: str, *paths: str) -> str:
    text = "\n".join(Path(path).read_text(encoding="utf-8") for path in paths)
    lines = [literal(line) for line in text.splitlines() if not line.startswith('#include "')]
    return f"const char {name}[] =\n" + "\n".join(lines) + ";\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--text", nargs="+", action="append", required=True)
    arguments = parser.parse_args()
    definitions = [definition(*words) for words in arguments.text]
    header = '#include "targets/bindings/embedded.h"\n'
    arguments.output.write_text("\n".join([header, *definitions]), encoding="ascii")


if __name__ == "__main__":
    main()
