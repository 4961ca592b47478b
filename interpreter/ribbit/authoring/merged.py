"""A game with its parts, variants and options as one file."""

from __future__ import annotations

from collections.abc import Mapping as Options

from ribbit.authoring.scaffold import comment
from ribbit.game.game import Game
from ribbit.source.nodes import Mapping, Node, Scalar, pairs_of
from ribbit.source.writer import write_spec
from ribbit.syntax.fields import field


def merged_spec(game: Game, settings: Options[str, Node]) -> str:
    """`settings` become the options' defaults. Examples keep the values that they were written for."""
    root = game.spec.root
    for name, value in settings.items():
        before = field(field(field(root, "options"), name), "default")
        assert before, "the game was loaded with this setting"
        for example, node in pairs_of(root, "examples"):
            if not field(field(node, "options"), name):
                root = _put(root, ("examples", example.text, "options", name), before)
        root = _put(root, ("options", name, "default"), value)
    merged = (f"With the {note.kind} {note.name}. {note.text} {note.credits}" for note in game.spec.notes)
    return "".join(map(comment, merged)) + write_spec(root)


def _put(node: Node | None, path: tuple[str, ...], value: Node) -> Mapping:
    mapping = node if isinstance(node, Mapping) else Mapping({}, {}, value.place)
    inner = _put(mapping.get(path[0]), path[1:], value) if path[1:] else value
    return mapping.having(mapping.keys.get(path[0]) or Scalar(path[0], value.place), inner)
