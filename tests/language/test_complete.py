"""Each stage knows every step and expression. A failure here names the file that has been missed."""

import inspect
import re
from typing import get_args

import pytest

from crosscheck.specs import forms
from docs.pages import ROOT
from ribbit.authoring import phrasebook
from ribbit.checks.secrets import disclosures
from ribbit.compiler import program, scope  # noqa: F401 - `program` imports all that lowers a node
from ribbit.compiler.steps import _NOT_TRIED
from ribbit.display.story import narrator
from ribbit.game import events
from ribbit.reference import effects, play, running
from ribbit.reference import expressions as reference
from ribbit.resolver import rules
from ribbit.resolver.steps import _UNSUPPOSED
from ribbit.resources import SPEC
from ribbit.syntax import mistakes
from ribbit.typed import expressions, steps

GRAMMAR = (SPEC / "ribbit.lark").read_text(encoding="utf-8").split("// ---- ")[1]
KINDS = {"if_step", *re.findall(r"-> (\w+)", GRAMMAR)} - {"up_to"}
OPENINGS = set(re.findall(r'^(?:\?simple:|if_step:| +\|) "(\w+)"', GRAMMAR, re.MULTILINE))
# Steps that cannot give a secret away by what they read.
TELL_NOTHING = {"Settle", "CheckEndings"}
NEVER_COMPILED = {"HiddenFrom"}  # what a seat knows is no part of a state
NO_FACT = {"then"}  # told only to `checks/reading/cut_short.py`
UNWORDED = {"Arranged", "TurnOf"}  # the table shows them


def nodes(module, base):
    found = {each for each in vars(module).values() if inspect.isclass(each) and issubclass(each, base)}
    return {each.__name__ for each in found - {base}}


def names(table):
    return {each.__name__ for each in table}


def matched(*modules):
    return {name for module in modules for name in re.findall(r"\bs\.(\w+)\(\)", inspect.getsource(module))}


def openings(sentences):
    return {each.split()[0] for each in sentences}


def steps_table():
    page = (
        (ROOT / "docs" / "language.md").read_text(encoding="utf-8").split("\n## Steps")[1].split("\n## ")[0]
    )
    return re.findall("`(.+?)`", " ".join(re.findall(r"^\| (`.*?) \|", page, re.MULTILINE)))


def generated():
    return {word for some in forms().values() for form in some for word in re.findall(r"\w+", form.line)}


def found_in(source, pattern):
    return set(re.findall(pattern, inspect.getsource(source)))


def told():
    files = (ROOT / "interpreter" / "ribbit" / "compiler").rglob("*.py")
    return {word for file in files for word in re.findall(r'\.tell\(\s*"(.+?)"', file.read_text("utf-8"))}


FACTS = names(get_args(events.Fact))
STEPS, EXPRESSIONS = nodes(steps, steps.Step), nodes(expressions, expressions.Expression) - {"Invalid"}
PLACES = {
    "DOERS in resolver/": (KINDS, lambda: set(rules.DOERS)),
    "_FORMS in syntax/mistakes.py": (OPENINGS, lambda: set(mistakes._FORMS)),
    "STEPS in authoring/phrasebook.py": (OPENINGS, lambda: openings(phrasebook.STEPS)),
    "the table of steps in docs/language.md": (OPENINGS, lambda: openings(steps_table())),
    "tests/crosscheck/sentences.txt": (OPENINGS, generated),
    "reference/effects.py": (STEPS, lambda: names(effects.carry_out.registry) | matched(running, play)),
    "@does in compiler/": (STEPS, lambda: names(scope.DOERS)),
    "checks/secrets/disclosures.py": (STEPS, lambda: matched(disclosures) | TELL_NOTHING),
    "_events in game/events.py": (
        told() - NO_FACT,
        lambda: found_in(events.Transition._events, r'case "(.+?)"'),
    ),
    "Fact in game/events.py": (found_in(events, r"@dataclass.*\nclass (\w+)"), lambda: FACTS),
    "_tell in display/story/narrator.py": (
        FACTS - UNWORDED - {"Moved"},
        lambda: found_in(narrator.Narrator._tell, r"case (?:events\.)?(\w+)\("),
    ),
    "reference/expressions.py": (EXPRESSIONS, lambda: names(reference._MEANINGS)),
    "@reads in compiler/": (EXPRESSIONS - NEVER_COMPILED, lambda: names(scope.READERS)),
}


@pytest.mark.parametrize("place", PLACES)
def test_nothing_is_missing_from(place):
    wanted, known = PLACES[place]
    assert len(wanted) > 10
    assert wanted - known() == set()


def test_no_step_hides_the_advice_for_a_word_that_is_not_one():
    assert OPENINGS & set(mistakes._NEAR_STEPS) == {
        "if",
        "for",
        "while",
        "repeat",
    }  # out of place after a colon


def test_a_look_ahead_skips_no_step_that_changes_the_position():
    """The reference shares the resolver, so no cross-check would show it."""
    skipped = {kind.title().replace("_", "") for kind in _UNSUPPOSED} | names(_NOT_TRIED)
    assert skipped <= STEPS
    assert skipped & names(effects.carry_out.registry) == {"Reveal"}  # which changes only what seats know
