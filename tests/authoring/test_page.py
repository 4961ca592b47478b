from html.parser import HTMLParser

import pytest
from markdown import markdown as to_html
from markdown_it import MarkdownIt

import ribbit
from exports import hostile
from ribbit.authoring import markdown, rules_page
from ribbit.errors import plain
from ribbit.source.library import bundled_games, bundled_variants
from ribbit.source.nodes import Mapping


def commonmark(text):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)


def python_markdown(text):
    return to_html(text, extensions=["extra", "admonition"])


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self._texts = [], []
        self.feed(html)
        self.text = " ".join("".join(self._texts).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, attributes))

    def handle_data(self, data):
        self._texts.append(data)


def notes(node):
    """Each text and ruling of a spec, however deep."""
    for key, value in node.entries.items():
        if key in ("text", "ruling", "credits"):
            yield key, " ".join(value.text.split())
        elif isinstance(value, Mapping) and key != "examples":
            yield from notes(value)


@pytest.mark.parametrize(
    ("name", "variants"),
    [*((game, []) for game in bundled_games()), ("frogger", ["heron", "shield"]), ("king-frog", ["teams"])],
    ids=str,
)
def test_the_page_has_every_text_and_tells_rulings_apart(name, variants):
    game = ribbit.load(name, variants=variants)
    text = Page(commonmark(rules_page(game))).text
    for key, note in notes(game.spec.root):
        assert (f"Ruling: {note}" if key == "ruling" else note) in text
        assert key == "ruling" or f"Ruling: {note}" not in text
    for variant in bundled_variants(name).values():
        assert text.count(f"{variant.name}: {' '.join(variant.text.split())} {variant.credits}".strip()) == 1


def test_the_page_gives_components_moves_and_phases_for_the_options_in_use():
    page = rules_page(
        ribbit.load("king-frog", options={"top_card": 3, "pond": ["red", "wild", "blue", "red"]})
    )
    assert page.startswith("# King Frog\n")
    for line in [
        "For 2 to 4 players. By Burkhardt and Kirps",
        "- `top_card=3` (allowed: `1..9`).",
        "- `ring`: a ring of 4 spaces, at most 1 on a space",
        "- `mosquito`: 3 cards for each player",
        "- `chosen`: one for each player, seen only by its owner.",
        "Play `line-up`, then over and over (`planning`, then `hopping`, then `reclaiming`).",
        "planning   -> hopping\n",
        "### `play CARD`",
        "- Winner: `leader`.",
    ]:
        assert line in page


def test_a_variant_s_rule_replaces_the_base_s():
    page = rules_page(ribbit.load("frogger", variants=["abstract-play"]))
    assert "must not have the suit of the space that the frog lands on" in page
    assert "must have the suit of the space that the frog left" not in page
    assert page.index("## Variants in use") < page.index("- `abstract-play`") < page.index("## Options")


@pytest.mark.parametrize("text", hostile.TEXTS[:-1], ids=range(len(hostile.TEXTS) - 1))
def test_a_spec_s_texts_add_no_markup(text, write):
    harmless = "\n\n".join("HARMLESS" for _ in text.split("\n\n"))
    page, usual = (rules_page(ribbit.load(write(hostile.game(each)))) for each in (text, harmless))
    assert plain(page) == page
    wanted = plain(" ".join(text.split()))
    for render in (commonmark, python_markdown):
        shown = Page(render(page))
        assert shown.tags == Page(render(usual)).tags
        assert shown.text == Page(render(usual)).text.replace(" ".join(harmless.split()), wanted)


@pytest.mark.parametrize("render", [commonmark, python_markdown])
@pytest.mark.parametrize("text", ["`", "a``b", "```\n<b>", "a\\", "<b>|&amp;", "~~~"])
def test_code_cannot_close_its_own_fence(text, render):
    for written, tags in ((markdown.code(text), ["p", "code"]), (markdown.block(text), ["pre", "code"])):
        shown = Page(render(written))
        assert ([tag for tag, _ in shown.tags], shown.text) == (tags, " ".join(text.split()))
