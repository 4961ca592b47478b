"""How things are named, marked and coloured: by the spec's `display` hints, or else by their names."""

from __future__ import annotations

import re
from functools import lru_cache

from rich.color import Color, ColorParseError

from ribbit.errors import plain
from ribbit.scene.model import Colour, Look
from ribbit.source.nodes import Mapping, Node
from ribbit.syntax import fields

# A terminal lacks some everyday names, and white and black would vanish against its background.
_EVERYDAY = {
    "red": Colour("red", "#d6453d"),
    "green": Colour("green", "#3a9a4e"),
    "blue": Colour("blue", "#3674d9"),
    "yellow": Colour("yellow", "#e8bc2c"),
    "cyan": Colour("cyan", "#1fa8b8"),
    "magenta": Colour("magenta", "#c247ae"),
    "purple": Colour("purple", "#8552c9"),
    "orange": Colour("dark_orange", "#ee8425"),
    "brown": Colour("orange4", "#8d5c30"),
    "pink": Colour("hot_pink", "#ee7fb0"),
    "gold": Colour("gold3", "#d4a017"),
    "grey": Colour("grey54", "#8a8f94"),
    "gray": Colour("grey54", "#8a8f94"),
    "white": Colour("grey66", "#f4f1e8"),
    "black": Colour("grey42", "#26282b"),
}
SEAT_COLOURS = tuple(_EVERYDAY[name] for name in ("cyan", "magenta", "yellow", "green", "red", "blue"))
_SYMBOL = re.compile(
    "(?:.(?:[\ufe0f\U0001f3fb-\U0001f3ff]|\u200d.){0,6}){0,4}"
)  # four signs, with whole emoji
_PATH = re.compile(r"[Mm][MLHVCSQTAZmlhvcsqtaz0-9 ,.+-]{1,4000}")


class Looks:
    """No text that comes out holds a control character."""

    def __init__(self, root: Mapping) -> None:
        self._hints = {name.text: hints for name, hints in fields.entries(root, "display")}
        self._looks: dict[str, Look] = {}

    def __getitem__(self, name: str) -> Look:
        if name not in self._looks:
            title = self.hint(name, "name")
            self._looks[name] = Look(
                plain(name),
                title or plain(name.replace("_", " ")),
                _SYMBOL.findall(self.hint(name, "symbol"))[0],
                colour_called(self.hint(name, "colour") or name),  # a word that names a colour needs no hint
                bool(title),
                icon if _PATH.fullmatch(icon := self.hint(name, "icon")) else "",
            )
        return self._looks[name]

    def hint(self, name: str, key: str) -> str:
        return plain(" ".join(fields.text(self._hints.get(name), key).split()))

    def written(self, name: str, key: str) -> Node | None:
        return fields.field(self._hints.get(name), key)

    def drawn(self, name: str) -> bool:
        return self.hint(name, "drawn") != "false"


@lru_cache(maxsize=8)
def looks_of(root: Mapping) -> Looks:
    return Looks(root)


def colour_called(name: str) -> Colour | None:
    name = name.lower()
    if name in _EVERYDAY:
        return _EVERYDAY[name]
    try:
        colour = Color.parse(name)
    except ColorParseError:
        return None
    return None if colour.is_default else Colour(name, colour.get_truecolor().hex)
