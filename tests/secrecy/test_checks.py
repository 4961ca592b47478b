"""What `check` and `odds` make of secrets."""

import itertools
import random
import textwrap

import pytest

import ribbit
from ribbit.checks.secrets import disclosures
from ribbit.game.game import load_text
from ribbit.table.status import broken_invariants
from secrecy import games
from tiny import play, spec


def checked(text, max_states=4000):
    return ribbit.check(load_text(text), max_states=max_states, engine="python")


def codes(report, check="secrets-kept"):
    return [finding.diagnostic.code for finding in report[check].findings]


@pytest.mark.parametrize("name", sorted(games.ALL.keys() - {"ordered"}))
def test_games_that_keep_their_secrets_are_proved_to(name):
    check = checked(games.ALL[name], 20_000)["secrets-kept"]
    assert check.verdict == "proved" and not check.findings


PICK = "pick n in 1..2 at random\nset hid to n\n"


def with_steps(steps, more="", actions=""):
    """Seat 1 is dealt a card, and then come the steps."""
    rules = f"""
    counters: {{hid: {{range: 0..4, seen_by: nobody}}, open: {{range: 0..9}}}}
    actions:
      knock: {{}}
      stop: {{do: finish with over}}
      {actions}
    phases:
      dealing:
        do: |
          deal 1 from deck to player(1).hand
{textwrap.indent(steps, " " * 10)}
      turn: {{by: player(2), actions: [stop]}}
    flow: [dealing, turn]
    {more}
    """
    return spec(games.CARDS + rules)


@pytest.mark.parametrize(
    "steps",
    [
        "if player(1).hand.v > 2: ask player(1) to knock",
        "let v be player(1).hand.v\nask player(2) to knock\nif v > 2: ask player(1) to knock",
        "repeat player(1).hand.v times: ask player(1) to knock",
        "for c in player(1).hand where c.v > 2: ask player(1) to knock",
        PICK + "while hid > 0:\n  subtract 1 from hid\n  ask player(1) to knock",
        PICK + "set hid to 0\nask player(1) to knock\nif n > 1: ask player(1) to knock",
        "if player(1).hand.v > 2: ask player(1) to knock\nreveal hand\nfinish with over",
        "if player(1).hand.v > 2: ask player(1) to knock\nelse: add 1 to open",
        "if player(1).hand.v > 2: ask player(1) to knock\nadd 1 to open",
    ],
    ids=["if", "let", "repeat", "for", "while", "only-in-a-name", "or-the-game-ends", "or-else", "and-then"],
)
def test_who_is_asked_gives_a_secret_away_however_the_rule_is_written(steps):
    report = checked(with_steps(steps))
    assert [code for code in codes(report) if code != "secret-in-value"] == ["secret-in-asking"]
    finding = report["secrets-kept"].findings[0]
    assert finding.record.replay() != finding.twin.replay()


@pytest.mark.parametrize(
    "steps",
    [
        "reveal hand\nif player(1).hand.v > 2: ask player(1) to knock",
        "pick p in players at random\nask p to knock",
        "if player(1).hand.v > 2: finish with over",
        "ask player(2) to name\nwhile hid != player(1).hand.v: ask player(2) to name\nfinish with over",
        'if player(1).hand.v > 2:\n  say "high"\n  ask player(1) to knock',
        "if player(1).hand.v > 2: reveal hand\nelse: ask player(1) to knock",
    ],
    ids=[
        "shown-first",
        "an-open-pick",
        "the-secret-ends-it",
        "guessing-until-right",
        "said-first",
        "or-shown",
    ],
)
def test_what_is_plainly_meant_is_no_leak(steps):
    name = "name: {secret: true, choose: n in 1..4, do: set hid to n}"
    assert checked(with_steps(steps, actions=name))["secrets-kept"].verdict == "proved"


@pytest.mark.parametrize(
    "turns",
    [
        "by: p in players where p.number == 1 or p.hand.v > 2",
        "together: p in players where p.number == 1 or p.hand.v > 2",
        "by: players, first: the p in players with highest p.hand.v",
        "by: players, order: {lowest: my.hand.v}",
        "by: players, until: my.hand.v > 2",
    ],
    ids=["by", "together", "first", "order", "until"],
)
def test_a_phase_whose_turns_go_by_a_secret_gives_it_away(turns):
    rules = f"""
    phases:
      dealing: {{by: players, do: deal 1 from deck to my.hand}}
      turn: {{{turns}, actions: [wait]}}
    flow: [dealing, {{repeat: [turn]}}]
    """
    assert set(codes(checked(spec(games.CARDS + rules)))) == {"secret-in-asking"}


@pytest.mark.parametrize(
    "rule",
    [
        "choose: n in 1..4, require: {peek: n >= player(1).hand.v}",
        "choose: n in 1..4, require: {peek: n == player(1).hand.v if possible}",
        "choose: c in (k in player(1).hand where k.v == 1) if any",
        "choose: n in 1..4, require: {peek: afterwards hid <= n}, do: set hid to player(1).hand.v",
    ],
    ids=["require", "if-possible", "if-any", "afterwards"],
)
def test_moves_that_go_by_a_secret_give_it_away_though_a_name_holds_it_too(rule):
    steps = "let v be player(1).hand.v\nask player(2) to guess\nset hid to v"
    assert "secret-in-moves" in codes(checked(with_steps(steps, actions=f"guess: {{{rule}}}")))


@pytest.mark.parametrize("lone_cards_first", [True, False])
def test_the_sampled_search_does_not_depend_on_the_order_of_the_cards(lone_cards_first):
    rows = [*(f"{name}: {{copies: 3}}" for name in "ABCDE"), "Lone: {}"]
    text = spec(f"""
        cards: {{pip: {{table: {{{", ".join(rows[:: -1 if lone_cards_first else 1])}}}, start: deck}}}}
        zones:
          deck: {{seen_by: nobody}}
          aside: {{seen_by: nobody}}
          hand: {{each: player, seen_by: owner}}
        actions:
          guess: {{choose: c in pip except aside, do: finish with over}}
        phases:
          setup: {{do: "deal 1 from deck to aside\\nfor p in players: deal 3 from deck to p.hand"}}
          turn: {{by: players, actions: [guess]}}
        flow: [setup, turn]
    """)
    assert codes(checked(text, 2500)) == ["secret-in-moves"]


def notes(text):
    return [note.diagnostic.code for note in disclosures.notes(load_text(text))]


@pytest.mark.parametrize(
    ("steps", "code"),
    [
        ("set open to player(1).hand.v", "secret-in-value"),
        ("let v be player(1).hand.v\nset open to v", "secret-in-value"),
        ("if player(1).hand has 3: set open to 1", "secret-in-value"),
        ("for c in player(1).hand where c.v > 2: add 1 to open", "secret-in-value"),
        ("repeat hid times: add 1 to open", "secret-in-value"),
        ("reveal player(1).hand to player(2)\nset open to player(1).hand.v", "secret-in-value"),
        ("reveal hand\ndeal 1 from deck to player(2).hand\nset open to player(2).hand.v", "secret-in-value"),
        ('say "{hid}"', "secret-in-message"),
        ("if hid > 0: eliminate player(1)", "secret-in-effect"),
        ("if hid > 0: deal 1 from deck to table", "secret-in-effect"),
        ("set open to count(player(1).hand + deck)", None),
        ("for c in player(1).hand: add 1 to open", None),
        ("reveal player(1).hand\nset open to player(1).hand.v", None),
        ("for p in players: reveal p.hand\nset open to player(1).hand.v", None),
        ("pick n in 1..3 at random\nset open to n", None),
        ("set hid to player(1).hand.v", None),
    ],
)
def test_a_public_thing_that_is_made_from_a_hidden_one_gets_a_note_unless_it_is_meant(steps, code):
    text = with_steps(steps)
    assert notes(text) == [code] * bool(code)
    assert not notes(text.replace("  dealing:\n", "  dealing:\n    discloses: [hand, hid]\n"))


@pytest.mark.parametrize(
    ("action", "code"),
    [
        ("{do: reveal hand}", "secret-shown-widely"),
        ('{do: "reveal hand\\nfinish with over"}', None),
        ("{do: reveal my.hand}", None),
        ("{discloses: hand, do: reveal hand}", None),
        ("{choose: n in 0..hid}", "secret-in-choice"),
        ("{secret: true, choose: n in 1..2, do: set open to n}", "secret-in-value"),
        ("{secret: wholly, do: set open to 1}", "secret-in-value"),
        ("{secret: wholly, discloses: act, do: set open to 1}", None),
        ('{choose: c in my.hand, do: "move c to table\\nset open to c.v"}', None),
        ('{choose: c in my.hand, do: "move c to my.down\\nset open to c.v"}', "secret-in-value"),
    ],
)
def test_notes_on_actions(action, code):
    assert notes(with_steps("ask player(1) to act", actions=f"act: {action}")) == [code] * bool(code)


PRIVATE = "invariants: {private: my.hand is hidden from players except me}"


@pytest.mark.parametrize(
    ("steps", "holds"),
    [
        ("reveal player(1).hand to player(1)", True),
        ("reveal hand\nfinish with over", True),
        ("reveal hand", False),
        ("move player(1).hand to player(2).hand", False),
        ("if player(1).hand has 4: reveal player(1).hand to player(2)", False),
        ("deal 1 from deck to table\nmove table to player(1).hand", False),
    ],
)
def test_a_stated_secret_is_proved_or_shown_to_be_given_away(steps, holds):
    check = checked(with_steps(steps, PRIVATE))["invariants.private"]
    assert check.verdict == ("proved" if holds else "refuted")
    for finding in check.findings:
        assert finding.diagnostic.code == "secret-known" and "knows card" in finding.diagnostic.message
        assert "private" in broken_invariants(finding.record.replay(), with_values=False)


def test_a_stated_secret_can_say_when_it_applies_and_be_of_a_counter():
    stated = """invariants:
      early: phase is turn or my.hand is hidden from players except me
      kept: hid is hidden from players
      plain: open is hidden from my.next"""
    report = checked(with_steps("ask player(1) to knock\nreveal hand", stated))
    verdicts = [report[f"invariants.{name}"].verdict for name in ("early", "kept", "plain")]
    assert verdicts == ["proved", "proved", "refuted"]


@pytest.mark.parametrize(
    ("more", "code"),
    [
        ("goals: {shy: deck is hidden from players}", "not-here"),
        ("invariants: {shy: deck is hidden from 3}", "wrong-type"),
        ("invariants: {shy: me is hidden from players}", "wrong-type"),
        ('steps: {tell: {discloses: hnad, do: say "x"}}', "unknown-name"),
    ],
)
def test_mistakes_in_stating_secrets(more, code):
    with pytest.raises(ribbit.SpecError) as caught:
        load_text(with_steps("", more))
    assert caught.value.diagnostics[0].code == code


def test_hidden_is_still_a_name():
    text = spec("""
        cards: {tile: {with: {side: [hidden, wholly]}, start: box}}
        zones: {box: {}, out: {}}
        actions:
          discloses: {do: move c in box where c.side is hidden from box to out}
        phases:
          turn: {by: players, actions: [discloses]}
    """)
    assert play(load_text(text), "discloses").view().cards("out") == ["hidden"]


@pytest.mark.parametrize("name", ["picked", "forked", "pending", "fog", "face_down"])
@pytest.mark.parametrize("glance", [True, False])
def test_best_play_is_refused_where_a_chooser_does_not_know_the_state(name, glance, monkeypatch):
    monkeypatch.setattr("ribbit.solving.secrets.GAMES", 4 * glance)
    text = games.ALL[name].replace("endings:\n  over: {}", "endings:\n  over: {winner: player(1)}")
    with pytest.raises(ribbit.SpecError, match=r"lasting secret\. Seat . must choose"):
        ribbit.odds(load_text(text), play="best", engine="python")


def test_best_play_is_worked_out_where_every_secret_is_shown_before_it_matters():
    text = with_steps(
        "reveal hand\nask player(2) to name",
        "endings: {over: {winner: player(2) if open == player(1).hand.v else player(1)}}",
        "name: {choose: n in 1..4, do: set open to n}",
    )
    game = load_text(text)
    assert ribbit.odds(game, play="best", engine="python").best.value == pytest.approx(-1)
    bot = ribbit.make_bot("perfect", game)
    for card, seed in itertools.product("13", range(2)):
        assert str(bot(play(game, f"deal {card}").view(2), random.Random(seed))) == f"name {card}"
