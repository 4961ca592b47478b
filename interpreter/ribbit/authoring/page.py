"""A game's rules as a page of Markdown."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ribbit.authoring import play
from ribbit.authoring.components import components
from ribbit.authoring.markdown import (
    RULING,
    block,
    bullets,
    code,
    in_line,
    names,
    paragraphs,
    player_range,
    words,
)
from ribbit.exports.phases import phase_table
from ribbit.game.game import Game
from ribbit.game.titles import as_set_flag
from ribbit.source.library import Note, bundled_variants
from ribbit.syntax.fields import entries, field, scalars, text

_LEGEND = f"Text after {RULING} is what was decided where the printed rules are silent or loose."


def rules_page(game: Game, *, picture: str | None = None) -> str:
    """With `picture`, the address of a drawn phase diagram, the page shows that in place of one in text."""
    rules, root = game.rules, game.spec.root
    in_use = [note for note in game.spec.notes if note.kind == "variant"]
    used = {note.title for note in in_use}
    offered = [note for note in bundled_variants(game.spec.game).values() if note.title not in used]
    body = [
        *_section("Variants in use", [bullets(map(_variant, in_use))]),
        *_section("Options", [bullets(_options(game))]),
        *_section("Components", components(game)),
        *_section("Order of play", _order_of_play(game, picture)),
        *_section("Moves", (part for rule in rules.actions.values() for part in play.action(rule))),
        *_section("End of the game", _end(game)),
        *_section("Terms", play.terms(rules)),
        *_section("Always true", [play.claims((rules.invariants | rules.secrets).values())]),
        *_section("Can be reached", [play.claims(rules.goals.values())]),
        *_section("Other variants" if in_use else "Variants", [bullets(map(_variant, offered))]),
    ]
    credits = [text(root, "credits"), *(note.credits for note in game.spec.notes if note.kind == "part")]
    top = [
        f"# {words(game.title)}",
        *paragraphs(text(root, "text")),
        words(" ".join([f"For {player_range(game.player_counts)}.", *credits])),
        _LEGEND if any(RULING in part for part in body) else "",
    ]
    return "\n\n".join(filter(None, [*top, *body])) + "\n"


def _section(title: str, parts: Iterable[str]) -> list[str]:
    found = [part for part in parts if part]
    return [f"## {title}", *found] if found else []


def _variant(note: Note) -> str:
    return f"{code(note.name)}:{in_line(f'{note.text} {note.credits}'.strip(), note.ruling)}".removesuffix(
        ":"
    )


def _options(game: Game) -> Iterator[str]:
    for name, node in entries(game.spec.root, "options"):
        choices = [each.text for each in scalars(field(node, "choices"))]
        allowed = code(limits) if (limits := text(node, "range")) else choices and names(choices, "or")
        yield (
            code(as_set_flag(name.text, game.options[name.text]))
            + (f" (allowed: {allowed})." if allowed else ".")
            + in_line(text(node, "text"), text(node, "ruling"))
        )


def _order_of_play(game: Game, picture: str | None) -> Iterator[str]:
    yield f"Play {play.in_order(game.rules.flow)}. The diagram shows what may follow each phase."
    yield f"![The phases of the game]({picture})" if picture else block(phase_table(game))
    for rule in game.rules.phases.values():
        yield from play.phase(rule)


def _end(game: Game) -> Iterator[str]:
    if game.rules.score:
        yield f"Each player scores {code(game.rules.score.text)}."
    for rule in game.rules.endings.values():
        yield from play.ending(rule)
