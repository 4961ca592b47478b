import pytest

from ribbit.authoring import patches
from ribbit.authoring.assistance import complete, explain, vocabulary_of
from ribbit.authoring.outline import outline
from ribbit.authoring.phrasebook import BUILT_IN, EXPRESSIONS, STEPS
from ribbit.errors import Place, SpecError
from ribbit.resolver.names import RESERVED
from ribbit.resolver.rules import resolve
from ribbit.source.nodes import Scalar
from ribbit.source.spec import read_spec
from ribbit.syntax.parser import parse_expression, parse_steps
from ribbit.syntax.reading import read_in_part

HEAD = "ribbit: 1\nvariant: mine  # a comment\nof: %s\n"
FROG = HEAD % "king-frog"
STEP = FROG + "add:\n  phases.hopping.do.slide after hop: |\n    "


@pytest.fixture(scope="module")
def vocabulary():
    root = read_spec("king-frog").root
    return vocabulary_of(resolve(read_in_part(root)), root)


@pytest.mark.parametrize(
    ("before", "offered", "not_offered"),
    [
        (FROG + "re", "replace: ", "tracks: "),
        ("ribbit: 1\ngame: G\nzones:\n  hand:\n    s", "seen_by: ", "sides: "),
        ("ribbit: 1\ngame: G\nzones:\n  hand: {each: player, seen_by: ", "owner", "player"),
        ("ribbit: 1\ngame: G\nzones: {hand: {each: player, ", "seen_by: ", "hand"),
        (FROG + "replace:\n  phases.hopping.do.", "phases.hopping.do.hop", "phases.hopping"),
        (FROG + "replace:\n  saf", "define.safe", "define.lead"),
        (FROG + "remove: [endings.lap, endings.", "endings.crown", "phases.hopping"),
        (FROG + "add:\n  phases.hopping.do.slide after ", "lap", "reclaim"),
        (FROG + "add:\n  endings.mine:\n    w", "winner: ", "while: "),
        (FROG + "set:\n  ", "top_card", "hand"),
        (FROG + "retire: [wild", "wild-and-ripple", "wild"),
        (STEP + "adv", "advance ", "hand"),
        (STEP + "if safe: ", "eliminate ", "hand"),
        (STEP + "if safe:\n      advance my.", "frog", "lily"),
        (STEP + "if my.frog.", "distance", "hand"),
        (STEP + "if my.frog.space.", "lily", "value"),
        (STEP + "if player(1).hand.", "value", "lily"),
        (STEP + "if my.frog.space.lily is w", "wild", "while "),
        (STEP + "finish with ", "last-left", "hand"),
        (FROG + "amend:\n  define.safe: old and ", "leader", "advance "),
    ],
)
def test_completion_offers_what_fits_the_spot(vocabulary, before, offered, not_offered):
    length, hints = complete(before, vocabulary)
    words = [hint.insert or hint.word for hint in hints]
    assert offered in words and not_offered not in words
    assert before[len(before) - length :] in offered and before[-length - 1] in " .[\n"


@pytest.mark.parametrize("before", [FROG + "text: A fr", FROG + "# ad", STEP + 'say "the fr'])
def test_prose_gets_no_completion(vocabulary, before):
    assert complete(before, vocabulary)[1] == []


def test_help_is_the_rule_s_own_words_or_the_schema_s(vocabulary):
    assert explain(STEP + "if my.frog.space.li", "ly is wild", vocabulary).help.startswith("ripple, red")
    assert "Lowest card first" in explain(FROG + "remove: phases.hop", "ping", vocabulary).help
    assert explain(FROG + "reti", "re: []", vocabulary).help


def test_the_phrasebook_speaks_the_language():
    def scalar(text):
        return Scalar(text.replace("STEP", "go again"), Place("phrase", 1, 1))

    assert all(parse_steps(scalar(each)) for each in STEPS)
    assert all(parse_expression(scalar(each)) for each in EXPRESSIONS)
    assert set(BUILT_IN) <= RESERVED


def test_the_patches_of_a_game_s_rules_name_them_and_can_all_be_made_together(tmp_path):
    path, text = tmp_path / "mine.yaml", FROG
    path.touch()
    found = [
        patch for top in outline(read_spec("king-frog").root) for rule in top.walk() for patch in rule.patches
    ]
    made = [patch for patch in found if patch.verb != "remove"]
    for patch in made:
        text = patch.applied(text).text
    spec = read_spec(path, unsaved={path: text})
    assert text.startswith(FROG) and len(spec.changes) >= len(made) > 60
    assert not resolve(read_in_part(spec.root)).problems
    (removal,) = (patch for patch in found if (patch.verb, patch.path) == ("remove", "actions.play.do.main"))
    assert removal.applied(FROG).text == FROG + "\nremove: [actions.play.do.main]\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a: 1\n# end", "a: 1\n# end\n\nset:\n  x: 2\n"),
        ("set:\n  y: 1  # why\n\n# next\na: 1\n", "set:\n  y: 1  # why\n  x: 2\n\n# next\na: 1\n"),
        ("set:\n    y: |\n      é\n\na: 1\n", "set:\n    y: |\n      é\n    x: 2\n\na: 1\n"),
        ("set: {y: [1, 2]}  # why\n", "set: {y: [1, 2], x: 2}  # why\n"),
        ("set: {x: 1, y: 1}\n", "set: {x: 2, y: 1}\n"),
        ("set:\n  x: 1  # why\n", "set:\n  x: 2  # why\n"),
        ("set:\na: 1\n", "set:\n  x: 2\na: 1\n"),
        ("set: {}\n", "set: {x: 2}\n"),
    ],
)
def test_a_value_is_put_in_without_touching_the_rest(before, after):
    edited = patches.put(before, ["set", "x"], "2")
    assert (edited.text, edited.text[edited.start : edited.end]) == (after, "2")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("retire: a\n", "retire: [a, b]\n"),
        ("retire: [a]  # why\n", "retire: [a, b]  # why\n"),
        ("retire:\n- a\nx: 1\n", "retire:\n- a\n- b\nx: 1\n"),
        ("retire:\n  - b\n", "retire:\n  - b\n"),
    ],
)
def test_a_list_grows_in_its_own_style(before, after):
    assert patches.listed(before, "retire", "b").text == after


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        (STEP + "advance my.frgo by 1\n", "my.frog by"),
        (STEP + "if my.frog.space.lilly is wild: go again\n", "space.lily is"),
        (FROG + "remove: [endings.lap, phases.hopping.do.hopp]\n", "phases.hopping.do.hop]"),
        (FROG + "replace: {endings.safe: 'true'}\n", "{define.safe:"),
        (FROG + "retier: [lap]\n", "retire: [lap]"),
    ],
)
def test_a_guess_mends_the_word_that_the_error_names(wrong, right, tmp_path):
    def problems(text):
        try:
            return resolve(read_in_part(read_spec(path, unsaved={path: text}).root)).problems
        except SpecError as error:
            return error.diagnostics

    path = tmp_path / "mine.yaml"
    path.touch()
    (problem,) = problems(wrong)
    text = patches.mended(wrong, problem, problem.place).text
    assert right in text and not problems(text)


@pytest.mark.parametrize(
    ("before", "offered"),
    [
        (STEP + "reveal card", []),
        (STEP + "for p in players: eliminate p", []),
        (STEP + "move my.chosen to lost", []),
        (STEP + "adv", ["advance"]),
        (STEP + "if my.frog.space.li", ["lily"]),
        (FROG + "replace:\n  saf", ["define.safe"]),
    ],
)
def test_unasked_completion_leaves_a_word_that_may_be_whole(vocabulary, before, offered):
    assert complete(before, vocabulary)[1]
    assert [hint.word.split()[0] for hint in complete(before, vocabulary, asked=False)[1]] == offered


def test_a_new_counter_is_ready_to_be_named():
    (counters,) = (each for each in outline(read_spec("king-frog").root) if each.path == "counters")
    (patch,) = counters.patches
    edited = patch.applied(patch.applied(FROG).text)
    assert edited.text[edited.start : edited.end] == "my-rule2"
