"""YAML to located nodes."""

import codecs

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from ribbit import limits
from ribbit.errors import SpecError
from ribbit.source.files import file_text
from ribbit.source.reader import read_file, read_text
from source.specs import data, problems


def problem(text):
    return problems(read_text, text, "a.yaml")[0]


def test_scalars_stay_text():
    words = ["no", "on", "1:30", "010", "1e3", "~", "null", "2024-01-02", "0x1F"]
    assert data(read_text("".join(f"- {word}\n" for word in words) + "-\n", "a")) == [*words, ""]
    assert data(read_text("# nothing\n", "a")) == ""
    assert data(read_text("---\na: !!str 1 # one\n...\n", "a")) == {"a": "1"}


def test_anchors_and_merge_keys():
    text = "a: &a {x: 1, y: 2}\nb: &b {y: 3, z: 4}\nc: {x: 5, <<: [*a, *b], z: 6}\nd: *a\n"
    read = data(read_text(text, "a"))
    assert read["c"] == {"x": "5", "y": "2", "z": "6"}
    assert read["d"] == read["a"]


@pytest.mark.parametrize(
    "value",
    [
        "one é😀 two",
        "one\n    two\n\n   three",
        "&anchor one two",
        "'one ''and''\n   two'",
        '"one \\"x\\" \\t\\u00e9\\x20\\n\\\n   two"',
        "|  # a comment\n  one\n    # deeper\n\n  two\n",
        ">-\n  one\n  more\n\n     deeper\n  two\n",
    ],
)
def test_every_letter_knows_its_place(value):
    text = f"é😀: x\nkey: {value}\nlast: y\n"
    scalar = read_text(text, "a.yaml").entries["key"]
    lines = text.split("\n")
    for word in ("one", "two"):
        place = scalar.place_at(scalar.text.index(word))
        assert place.excerpt == lines[place.line - 1]
        assert place.excerpt[place.column - 1 :].startswith(word)
    last = scalar.place_at(len(scalar.text.rstrip()) - 1)
    end = scalar.place_at(len(scalar.text.rstrip()))
    assert (end.line, end.column) == (last.line, last.column + 1)


def test_an_indent_is_placed_on_its_own_line():
    scalar = read_text("do: |\n  if x:\n    y\n", "a").entries["do"]
    place = scalar.place_at(len("if x:\n"))
    assert (place.line, place.column) == (3, 3)


@pytest.mark.parametrize(
    ("text", "code", "line", "column"),
    [
        ("a:\n\tb: 1\n", "tab", 2, 1),
        ("a:\n  b: 1\n\tc: 2\n", "tab", 3, 1),
        ("a: |\n  x\n\ty\n", "tab", 3, 1),
        ("a: 1\nb 2\nc: 3\n", "missing-colon", 2, 2),
        ("a: 1\nb = 2\n", "missing-colon", 2, 2),
        ("a: 1\nzones\n  hand: x\n", "missing-colon", 2, 6),
        ("zones:\n  hand\n    each: player\n", "missing-colon", 2, 7),
        ("zones:\n  hand {each: player}\n  pool: {}\n", "missing-colon", 2, 7),
        ("zones:\n  pool: {}\n  hand {each: player}\n", "missing-colon", 3, 7),
        ("a: 1\nb:2\nc: 3\n", "missing-space", 2, 2),
        ("a: {b: 1, c:2}\n", "missing-space", 1, 12),
        ("do: if x: y\n", "unquoted-colon", 1, 9),
        ("text: A rule: be kind\n", "unquoted-colon", 1, 13),
        ("a: {else: note: no}\n", "unquoted-colon", 1, 15),
        ("a: {b: 1 c: 2}\n", "unquoted-colon", 1, 11),
        ("do:\n  roll die\n  if x: y\n", "unquoted-colon", 3, 7),
        ("text: Seat #1 starts\n", "cut-by-comment", 1, 12),
        ("when: x > #cards\n", "cut-by-comment", 1, 11),
        ('do: say "go #now"\n', "cut-by-comment", 1, 13),
        ("colour: #ff0000\n", "cut-by-comment", 1, 9),
        ("a: {colour: #ff0000}\nb: 1\n", "cut-by-comment", 1, 13),
        ("text: \u201cA rule: be kind\u201d\n", "curly-quotes", 1, 7),
        ("a: {else: \u201cno, never\u201d}\n", "curly-quotes", 1, 11),
        ("a: {that: near(x, y), else: no}\n", "split-by-comma", 1, 17),
        ("a: {text: Slow, then fast}\n", "split-by-comma", 1, 15),
        ("when: [a, b] has c\n", "needs-quotes", 1, 7),
        ("else: {card} is too low\n", "needs-quotes", 1, 7),
        ('else: "No" is the answer\n', "needs-quotes", 1, 7),
        ("a: {when: x in [b, c]}\n", "needs-quotes", 1, 16),
        ("```yaml\na: 1\n```\n", "code-fence", 1, 1),
        ("a: `b`\n", "needs-quotes", 1, 4),
        ("a: {b: 1\nc: 2\n", "unclosed-bracket", 1, 4),
        ("a: [b, c\nd: [e]\n", "unclosed-bracket", 1, 4),
        ("a: [b, c}\n", "unclosed-bracket", 1, 4),
        ("a: {b: 1}}\n", "stray-bracket", 1, 10),
        ('a: "b\nc: d\n', "unclosed-quote", 1, 4),
        ("do: | roll die\n", "bad-block", 1, 7),
        ("a:\n    b: 1\n  c: 2\n", "bad-indent", 3, 3),
        ("a:\n  b: 1\n   c: 2\n", "bad-indent", 3, 4),
        ("a: 1\nb: 2\na: 3\n", "duplicate-key", 3, 1),
        ("a: !!python/object/apply:os.getcwd []\n", "yaml-tag", 1, 4),
        ("when: ! safe\n", "yaml-tag", 1, 7),
        ("a: &a [*a]\n", "unknown-anchor", 1, 8),
        ("a: {<<: 1}\n", "bad-merge", 1, 9),
        ("a: 1\n---\nb: 2\n", "several-documents", 3, 1),
        ("a: b\x1b[31m\n", "bad-character", 1, 5),
    ],
)
def test_slips_are_named_and_placed(text, code, line, column):
    found = problem(text)
    assert (found.code, found.place.line, found.place.column) == (code, line, column)
    assert found.place.excerpt == text.split("\n")[line - 1]


@pytest.mark.parametrize("value", ["C:\\users\\me", "\\ud800", "\\q"])
def test_bad_escapes(value):
    assert problem(f'of: "{value}"\n').code == "bad-escape"


def test_ordinary_comments_are_fine():
    assert data(read_text("a: 5 #5 is usual\nb: x # 1\nc: #later\n", "a")) == {"a": "5", "b": "x", "c": ""}


CLEAN = "game: Café\ndo: |\n  one\n  two\nlist: [a, b]\n"


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", " \t\n").encode(),
        CLEAN.replace(" ", "\u00a0").encode(),
        CLEAN.replace("é", "e\u0301").encode(),
        CLEAN.encode() + b"\x1a",
        *(CLEAN.encode(name) for name in ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")),
    ],
)
def test_files_as_people_save_them(tmp_path, saved):
    path = tmp_path / "my gäme.yml"
    path.write_bytes(saved)
    read = read_file(path)
    assert data(read) == {"game": "Café", "do": "one\ntwo\n", "list": ["a", "b"]}
    assert (read.entries["list"].place.line, read.entries["list"].place.column) == (5, 7)


@pytest.mark.parametrize(
    ("saved", "code"),
    [
        ("game: Лягушка".encode("cp1251"), "bad-encoding"),
        ("game: é".encode() + b"\xff", "bad-encoding"),
        (b"PK\x03\x04...", "not-text"),
        (b"{\\rtf1 ribbit: 1}", "not-text"),
        (b"#" * (limits.FILE_BYTES + 1), "file-too-large"),
        (None, "missing-file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_that_cannot_be_read(tmp_path, saved, code):
    path = tmp_path / "game.yaml"
    if saved:
        path.write_bytes(saved)
    assert problems(read_file, path)[0].code == code


@pytest.mark.parametrize(
    "words", ["x", "Zoë\u2019s \u201cgame\u201d, €5…", "½ ° ±", "♛♠♥ → ★", "Лягушка", "青蛙", "🐸"]
)
@pytest.mark.parametrize(
    "form", ["a: {}", "# {}\nribbit: 1\n", "name;cost\r\n{};1\r\n", "a: b\n" * 900 + "c: {}"], ids=len
)
def test_no_text_is_taken_for_another(tmp_path, words, form):
    text, path = form.format(words), tmp_path / "saved"
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"):
        if text.encode(encoding, "replace").decode(encoding) == text:
            path.write_bytes(text.encode(encoding))
            assert file_text(path) == text, encoding


def test_there_is_one_yaml_parser(monkeypatch):
    assert data(read_text("a:\tb\nc: [why?not]\n", "a")) == {"a": "b", "c": ["why?not"]}
    monkeypatch.setattr(yaml, "__with_libyaml__", False)
    assert "libyaml" in problem("a: b").message


def test_nesting_is_limited():
    assert problem("[" * 200_000).code == "nested-too-deep"
    assert problem("- " * 200_000).code == "nested-too-deep"
    chain = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(100))
    assert problem(chain).code == "nested-too-deep"


def test_aliases_cannot_multiply_without_end():
    doubling = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(30))
    assert problem(doubling).code == "too-many-values"
    assert problem(f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 100}]").code == "too-many-values"


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*"ab:-#&*!|>'\"\\[]{},?%\t\né", ": ", "\n  ", " ", "<<", "---"]), max_size=16)
)
def test_any_text_is_read_or_refused(pieces):
    try:
        node = read_text("".join(pieces), "a.yaml")
    except SpecError as error:
        assert error.diagnostics[0].place.file == "a.yaml"
    else:
        assert node.place.line >= 1
