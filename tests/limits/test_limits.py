"""Past a limit, Ribbit refuses clearly, in a process that has little memory and little time."""

import re
import subprocess
import sys

import pytest

from docs.pages import ROOT
from ribbit import limits
from tiny import doing, spec

resource = pytest.importorskip("resource", reason="capping a process needs a Unix system")

N = "counters: {n: {range: 0..9}}"


def lines(form, count):
    return "\n".join(form.format(i=i, j=i + 1) for i in range(count))


def chain(form, count, last):
    return {f"f{i}.yaml": form.format(j=i + 1) for i in range(count)} | {f"f{count}.yaml": last}


def nested(head, count, last):
    return "\n".join(" " * depth + line for depth, line in enumerate([head] * count + [last]))


PART = "ribbit: 1\npart: P\n"
ALIASES = "a0: &a0 [x, x, x, x, x, x, x, x]\n" + lines("a{j}: &a{j} [*a{i}, *a{i}, *a{i}, *a{i}]", 30)
LONG_ALIAS = f"a: &a {'x' * 100_000}\nb: [{', '.join(['*a'] * 1000)}]"
DOUBLING = "define:\n" + lines("  d{i}: d{j} + d{j}", 40) + "\n  d40: n\n" + N
# Each gives the spec, or all its files; then the code of the error.
CASES = {
    "file size": (spec() + "# comment\n" * 500_000, "file-too-large"),
    "nested lists": (spec("words: " + "[" * 100_000), "nested-too-deep"),
    "nested mappings": (spec(nested("a:", 2000, "b")), "nested-too-deep"),
    "aliases": (spec(ALIASES), "too-many-values"),
    "long aliases": (spec(LONG_ALIAS), "too-many-values"),
    "alias cycle": (spec("words: &a [*a]"), "unknown-anchor"),
    "include depth": (
        {"game.yaml": spec("include: [f0.yaml]"), **chain(PART + "include: [f{j}.yaml]", 99, PART)},
        "chain-too-long",
    ),
    "include cycle": (
        {"game.yaml": spec("include: [a.yaml]"), "a.yaml": PART + "include: [a.yaml]"},
        "file-cycle",
    ),
    "variant cycle": ("ribbit: 1\nvariant: v\nof: game.yaml\n", "file-cycle"),
    "endless file": (spec("include: [/dev/zero]"), "unknown-part"),
    "players": (spec("players: 1..1000000"), "out-of-range"),
    "number": (spec(f"define: {{big: {'9' * 100_000}}}"), "out-of-range"),
    "range": (spec("counters: {n: {range: 0..1000000000 * 1000000000}}"), "out-of-range"),
    "spaces": (spec("tracks: {t: {spaces: 1000000000}}"), "out-of-range"),
    "lanes": (spec("players: 16\ntracks: {t: {spaces: 1000, each: player}}"), "too-large"),
    "cards": (spec("cards: {c: {with: {a: 1..1000, b: 1..1000, d: 1..1000}}}"), "too-large"),
    "copies": (spec("cards: {c: {with: {a: 1..1000}, copies: 1000}}"), "too-large"),
    "sides": (spec("dice: {d: {sides: 1000000000}}"), "too-large"),
    "dice": (spec("dice: {d: {sides: 1000, count: 30}}"), "too-large"),
    "state": (
        spec(
            "players: 16\ntracks: {t: {spaces: 1000}}\npieces:\n"
            + lines("  p{i}: {{each: player, count: 9, track: t}}", 50)
        ),
        "too-large",
    ),
    "brackets": (spec(f"define: {{d: {'-(' * 5000}1{')' * 5000}}}"), "too-deep"),
    "long sum": (spec(f"define: {{d: {'1 + ' * 20_000}1}}"), "too-deep"),
    "nested steps": (doing(nested("if n > 0:", 500, "go again"), N), "too-deep"),
    "nested loops": (doing(nested("for p in players:", 20, "go again")), "too-large"),
    "chained definitions": (spec("define:\n" + lines("  d{i}: d{j}", 2000) + "\n  d2000: 1"), "too-large"),
    "doubling definitions": (spec(DOUBLING), "too-large"),
    "doubling phases": (
        spec("phases:\n" + lines("  p{i}: {{phases: [p{j}, p{j}]}}", 30) + "\n  p30: {}\nflow: [p0]"),
        "too-large",
    ),
    "choices": (
        spec(f"actions: {{wait: {{choose: [{', '.join(f'x{i} in 1..2' for i in range(99))}]}}}}"),
        "too-large",
    ),
    "moves": (spec("actions: {wait: {choose: [a in 0..999, b in 0..999, c in 0..999]}}"), "too-many"),
    "refused moves": (
        spec(
            "actions: {wait: {choose: [a in 0..999, b in 0..999, c in 0..999], require: {x: a + b < c - c}}}"
        ),
        "too-large",
    ),
    "automatic steps": (doing("repeat 1000000000 times: set n to 1", N), "endless"),
    "automatic phases": (spec("phases: {turn: {}}"), "endless"),
    "automatic loops": (
        doing(nested("for x in 0..999:", 4, "set n to x mod 9"), N),
        "too-large",
    ),
}


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


@pytest.mark.parametrize("case", CASES)
def test_past_a_limit_the_spec_is_refused(case, tmp_path):
    files, code = CASES[case]
    for name, text in ({"game.yaml": files} if isinstance(files, str) else files).items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    ran = subprocess.run(
        [sys.executable, "-m", "ribbit", "play", "game.yaml"],
        input="1\n",
        cwd=tmp_path,
        capture_output=True,
        encoding="utf-8",
        preexec_fn=capped,
    )
    printed = ran.stdout + ran.stderr
    assert ran.returncode in (1, 2), printed[-2000:]
    assert f"[{code}]: " in printed and ".yaml" in printed, printed[-2000:]
    assert len(printed) < 20_000


def test_the_docs_state_every_limit():
    page = (ROOT / "docs" / "limits.md").read_text(encoding="utf-8")
    stated = {int(number.replace(",", "")) for number in re.findall(r"\| ([\d,]+)", page)}
    assert {value for name, value in vars(limits).items() if name.isupper()} <= stated
