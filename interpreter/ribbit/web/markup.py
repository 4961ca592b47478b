"""Pages as data. The browser builds elements from these trees, so a text can never become markup."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TypeAlias

Attribute: TypeAlias = str | float | bool | None
Node: TypeAlias = "list[str | dict[str, Attribute] | Node]"  # a tag, its attributes, then its children
Child: TypeAlias = "Node | str | None"


def el(name: str, /, *children: Child, **attributes: Attribute) -> Node:
    """`name` is a tag and its classes, as `div.card.small`. In attributes, `_` stands for `-`."""
    tag, *classes = name.split(".")
    given: dict[str, Attribute] = {
        key.rstrip("_").replace("_", "-"): round(value, 2) if isinstance(value, float) else value
        for key, value in attributes.items()
        if value is not None and value is not False
    }
    if names := " ".join(filter(None, classes)):
        given["class"] = names
    return [tag, given, *filter(None, children)]


def button(label: str, deed: str, style: str = "", **attributes: Attribute) -> Node:
    """A click on anything that has a `data-do` sends that deed to the server."""
    return el(f"button.{style}", label, type="button", data_do=deed, key=deed, **attributes)


def from_markdown(text: str) -> Node:
    """Without HTML, links or pictures. Headings are one level down."""
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    def convert(nodes: Iterable[SyntaxTreeNode]) -> Iterator[Child]:
        for node in nodes:
            if node.type in ("fence", "code_block"):
                yield el("pre", node.content, tabindex=0)
            elif node.type == "code_inline":
                yield el("code", node.content)
            elif node.type in ("inline", "link", "image") or node.hidden:
                yield from convert(node.children)
            elif node.type == "heading":
                yield el(f"h{min(int(node.tag[1]) + 1, 6)}", *convert(node.children))
            elif node.is_nested:
                yield el(node.tag, *convert(node.children))
            else:
                yield node.content or " "

    tokens = MarkdownIt("commonmark", {"html": False}).enable("table").parse(text)
    return el("div.rb-prose", *convert(SyntaxTreeNode(tokens).children))


def qr_code(link: str, label: str) -> Node:
    import segno

    rows = segno.make_qr(link, error="l").matrix
    dots = "".join(f"M{x} {y}h1v1h-1z" for y, row in enumerate(rows) for x, dark in enumerate(row) if dark)
    box = f"-4 -4 {len(rows) + 8} {len(rows) + 8}"
    return el("svg.rb-qr", el("path", d=dots), viewBox=box, role="img", aria_label=label)
