"""Highlighting and completion, held against the compiler's own words and options."""

import json
import re
import shlex
from pathlib import Path

import pytest
from conftest import TESTS, Tool, installed, run_shell

ROOT = TESTS.parent
GRAMMAR = json.loads((ROOT / "editors/vscode/stn.tmLanguage.json").read_text())

# Each line, and the kind of each character: Keyword, Type, Number, String, Comment or Doc.
SAMPLE = [
    ("## let", "DDDDDD"),
    ("### let", "CCCCCCC"),
    ("let f32_x2: f32 ## if", "KKK         TTT CCCCC"),
    ("in 1..20 by 2", "KK N  NN KK N"),
    ("1_0 + .5 - 4. * 6e-2", "NNN   NN   NN   NNNN"),
    ('else "# if" or', "KKKK SSSSSS KK"),
    ("Δif x1", "      "),
]


@pytest.fixture(scope="module")
def words(stnc):
    lexer = (ROOT / "parser/lexer.re").read_text()
    keywords = re.findall(r'^ *"([a-z]+)" *\{ return TOKEN_', lexer, re.MULTILINE)
    return {*keywords, *Tool(Path(stnc.path).parent / "tests/list_builtins")().stdout.split()}


def test_textmate_grammar_has_the_languages_words(words):
    lists = [re.fullmatch(r"\\b\((.*)\)\\b", rule.get("match", "")) for rule in GRAMMAR["patterns"]]
    assert {word for found in lists if found for word in found[1].split("|")} == words


def test_vim_syntax_has_the_languages_words(words):
    lists = re.findall(
        r"syntax keyword \w+ (.*)", (ROOT / "editors/vim/syntax/stn.vim").read_text()
    )
    assert set(" ".join(lists).split()) == words


def test_textmate_grammar_colours_the_sample():
    letters = {"keyword": "K", "storage": "T", "numeric": "N", "string": "S", "number-sign": "C"}
    rules = GRAMMAR["patterns"]
    patterns = [rule.get("match") or f"{rule['begin']}.*?(?:{rule['end']})" for rule in rules]
    # As in an editor, the leftmost match wins, and then the first rule.
    scanner = re.compile("|".join(f"(?P<r{i}>{pattern})" for i, pattern in enumerate(patterns)))
    letters["documentation"] = "D"
    for line, expected in SAMPLE:
        kinds = [" "] * len(line)
        for found in scanner.finditer(line):
            parts = rules[int(found.lastgroup[1:])]["name"].split(".")
            (letter,) = (letters[part] for part in parts if part in letters)
            kinds[found.start() : found.end()] = letter * len(found[0])
        assert "".join(kinds) == expected, line


def test_vim_colours_the_sample(workdir):
    Path("sample.stn").write_text("".join(line + "\n" for line, _ in SAMPLE))
    kind = "printf('%1.1s', synIDattr(synID(l + 1, byteidx(text, c) + 1, 1), 'name')[3:])"
    row = f"join(map(range(strchars(text)), {{c -> {kind}}}), '')"
    kinds = f"map(getline(1, '$'), {{l, text -> {row}}})"
    setup = f"set encoding=utf-8 runtimepath+={ROOT / 'editors/vim'} | syntax on"
    write = f"call writefile({kinds}, 'kinds')"
    installed("vim")("-esNn", "-u", "NONE", "--cmd", setup, "-c", write, "-c", "q", "sample.stn")
    assert Path("kinds").read_text().splitlines() == [expected for _, expected in SAMPLE]


@pytest.fixture
def complete(prefix, hosts):
    def candidates(line):
        words = re.findall(r"=|[^ =]+", "stnc " + line) + [""] * line.endswith(" ")
        script = f"""source {shlex.quote(str(prefix))}/share/bash-completion/completions/stnc
            set +eu; COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
            _stnc; echo "${{COMPREPLY[@]}}" """
        return set(run_shell(script, hosts, prefix).split())

    return candidates


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("e", "emit explain"),
        ("run m", "mesh.stn"),
        ("run ho", ""),
        ("run plate.stn di", "diffuse divide"),
        ("run plate.stn diffuse n", "n= nx= ny="),
        ("run mesh.stn A", "A="),
        ("run plate.stn diffuse --save t", "total="),
        ("run plate.stn diffuse u=host.c", "host.c host.cpp"),
        ("run plate.stn diffuse --save u=host.f", "host.f90"),
        ("run plate.stn --target r", "ref"),
        ("explain plate.stn --ir=fu", "fuse"),
        ("build plate.stn --dr", "--driver"),
    ],
)
def test_completion(complete, line, expected):
    assert complete(line) == set(expected.split())


def test_completion_has_every_command_and_option(stnc, complete):
    commands = re.search("the commands are (.*)", stnc(status=2).stderr)[1]
    assert complete(" ") == set(commands.split(", "))
    options = re.findall(r"^  (?:-\w, )?(--[-\w]+)", stnc("--help").stdout, re.MULTILINE)
    assert {"--save", "--no-fuse"} < complete("run -") == {"-O0", *options}
