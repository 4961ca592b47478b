"""Small pieces of markup that the workshop's panes share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from ribbit.errors import Diagnostic, Place, plain
from ribbit.web.markup import Attribute, Child, Node, el

_LONGEST = 600  # characters of a message, or of a line of a file


def worded(text: str) -> Iterator[Child]:
    """What is in backticks is set as code."""
    for index, part in enumerate(plain(text[:_LONGEST]).split("`")):
        yield el("code", part) if index % 2 else part


def excerpt(place: Place, note: str = "") -> Node:
    name = str(place).replace("\\", "/").split("/")
    where = "/".join(name[-2:] if name[-1].startswith("game.") else name[-1:])
    line = el("pre.ws-lit", plain(place.excerpt.strip()[:_LONGEST])) if place.excerpt.strip() else None
    return el("div.ws-excerpt", el("small", plain(where), *worded(f": {note}" if note else "")), line)


def problem(found: Diagnostic, kind: str, *more: Child) -> Node:
    """`kind` is error, fault, warning or note."""
    return el(
        f"div.ws-problem.ws-{kind}",
        el("p", el("b", f"{kind.capitalize()}: "), *worded(found.message)),
        excerpt(found.place) if found.place else None,
        *(excerpt(place, note) for note, place in found.related[:3]),
        el("p", *worded(found.fix)) if found.fix else None,
        el("div.ws-row", *more) if any(more) else None,
    )


def menu(label: str, name: str, choices: Mapping[str, str] | Iterable[object], chosen: object) -> Node:
    """`choices` are values, or titles by value."""
    titles = choices if isinstance(choices, Mapping) else {str(each): str(each) for each in choices}
    options = (
        el("option", title, value=value, defaultSelected=value == str(chosen))
        for value, title in titles.items()
    )
    return el(
        "label", label, el("select", *options, name=name, key=f"{chosen} {len(titles)}", aria_label=label)
    )


def box(label: str, name: str, text: str = "", **attributes: Attribute) -> Node:
    """Drawing it again leaves what is being typed."""
    attributes = {"type": "text", "autocomplete": "off", "spellcheck": "false", **attributes}
    return el("label", label, el("input", name=name, defaultValue=text, **attributes))


def tick(label: str, name: str, on: bool) -> Node:
    return el("label.ws-tick", el("input", type="checkbox", name=name, defaultChecked=on, key=str(on)), label)


def submit(label: str, style: str = "ws-main") -> Node:
    return el(f"button.{style}", label, type="submit")


def number(text: str | None) -> int | None:
    return int(text) if text and text.isascii() and text.isdecimal() and len(text) < 10 else None
