"""The rules, short enough for a terminal: an outline, or one rule by its name."""

from __future__ import annotations

from collections.abc import Iterator

from ribbit.display.console import safe
from ribbit.errors import nearest, spec_error
from ribbit.game.game import Game
from ribbit.phrases import capital, in_a_row, spelt_alike
from ribbit.repl.screen import Screen
from ribbit.scene.furniture import furniture_of
from ribbit.scene.model import Card
from ribbit.source.nodes import Mapping, Node, Scalar
from ribbit.source.schema import bare
from ribbit.source.writer import write_spec
from ribbit.syntax import fields
from ribbit.table.status import heading

_NOT_RULES = ("examples", "display")


def introduce(screen: Screen, game: Game) -> None:
    screen.say(heading(game), "bold")
    if text := fields.text(game.spec.root, "text"):
        screen.say(_one_line(text))
    for note in game.spec.notes:
        if note.kind == "variant" and note.text:
            screen.define(note.name, _one_line(note.text))
    endings = [(each.name, each.text or each.when.text) for each in game.rules.endings.values()]
    _section(screen, "How it ends", endings)


def describe_action(screen: Screen, game: Game, name: str) -> None:
    action = game.rules.actions[name]
    screen.define(action.form, _one_line(action.text or action.ruling))


def outline(screen: Screen, game: Game) -> None:
    introduce(screen, game)
    tracks = [(key.text, _note(node, "text")) for key, node in fields.entries(game.spec.root, "tracks")]
    _section(screen, "The board", tracks)
    _section(screen, "Phases", [(each.name, each.text or each.ruling) for each in game.rules.phases.values()])
    if game.rules.actions:
        screen.say("Actions:")
    for name, action in game.rules.actions.items():
        describe_action(screen, game, name)
        for condition in action.conditions:
            if condition.text:
                screen.say(_one_line(condition.text), indent=6)
    screen.say("`rules NAME` shows one rule in full, or what is on a card.", "dim")


def rule_names(game: Game) -> list[str]:
    return list(dict.fromkeys(bare(keys[-1].text) for keys, _ in _rules(game)))


def show_rule(screen: Screen, game: Game, name: str) -> None:
    """Every rule or card of that name, or the rule at a path such as `actions.bid`."""
    wanted, found = name.casefold(), False
    faces = furniture_of(game.ruleset).faces
    for look, card in {each.look: each for each in faces if each.look}.items():
        if wanted in (look.name.casefold(), look.title.casefold()):
            found = True
            _show_card(screen, card, sum((each.look, each.owner) == (look, card.owner) for each in faces))
    for keys, node in _rules(game):
        path = ".".join(bare(key.text) for key in keys)
        if wanted in (path.casefold(), bare(keys[-1].text).casefold()):
            found = True
            screen.say(path, "bold")
            _in_full(screen, keys, node)
    if not found:
        fix = nearest(name, rule_names(game), "Type `rules` for an outline.")
        raise spec_error("unknown-name", f"No rule or card is called `{name}`.", None, fix)


def _in_full(screen: Screen, keys: list[Scalar], node: Node) -> None:
    for key, label in (("text", ""), ("ruling", "Ruling: ")):
        if note := _note(node, key):
            screen.say(label + _one_line(note), indent=2)
    if isinstance(node, Mapping):
        node = Mapping.of(
            (pair for pair in node.pairs() if pair[0].text not in ("text", "ruling")), node.place
        )
        if not node.entries:
            return
    section = Mapping.of([(keys[0], Mapping.of([(keys[-1], node)], node.place))], node.place)
    written = write_spec(section).strip().removeprefix(f"{keys[0].text}:").strip("\n")
    screen.show(safe(f"  {written[2:-1]}" if written.startswith(" {") else written, "cyan"))


def _rules(game: Game) -> Iterator[tuple[list[Scalar], Node]]:
    """Each named rule, with the keys that lead to it."""
    root = game.spec.root
    for section, _ in root.pairs():
        for key, node in () if section.text in _NOT_RULES else fields.entries(root, section.text):
            yield [section, key], node
            for part in ("require", "order", "do", "then"):
                for inner, rule in fields.entries(node, part):
                    yield [section, key, Scalar(part, key.place), inner], rule


def _show_card(screen: Screen, card: Card, copies: int) -> None:
    assert card.look and card.kind
    look, kind = card.look, card.kind.title
    called = look.name if spelt_alike(look.name, look.title) else f"{look.name}, {look.title}"
    screen.say(f"{called} ({kind}{f', {copies} copies' * (copies > 1)})", "bold", hanging=4)
    if card.text:
        screen.say(card.text, indent=2)
    for feature in card.features:
        looks = (value.look for value in feature.values)
        values = [f"{each.name} ({each.title})" if each.titled else each.name for each in looks]
        screen.define(capital(feature.look.title), in_a_row(values or ["yes"]))


def _section(screen: Screen, title: str, entries: list[tuple[str, str]]) -> None:
    if any(text for _, text in entries):
        screen.say(f"{title}:")
    for name, text in entries:
        if text:
            screen.define(name, _one_line(text))


def _note(node: Node, key: str) -> str:
    found = fields.field(node, key)
    return found.text.strip() if isinstance(found, Scalar) else ""


def _one_line(text: str) -> str:
    return " ".join(text.split())
