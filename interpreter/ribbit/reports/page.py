"""A presentation as HTML. All its text is escaped, and the page may load and run nothing."""

from __future__ import annotations

import base64
import html
from collections.abc import Iterator, Mapping

from ribbit.display.results.presentation import Presentation, Section
from ribbit.errors import plain
from ribbit.game.game import Game
from ribbit.game.titles import as_set_flag, title
from ribbit.reports.plots import as_svg

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 16px/1.45 system-ui, sans-serif; color: #1d2429; background: #fff; }
main { max-width: 72rem; margin: 2rem auto; padding: 0 1rem; }
h1 { margin-bottom: .4rem; }
h2 { font-size: 1.15rem; margin: 0 0 .4rem; }
h3 { font-size: 1rem; margin: .8rem 0 0; }
p, li { margin: .25rem 0; max-width: 50rem; overflow-wrap: anywhere; }
section { border-top: 1px solid #d5dade; margin-top: 1.2rem; padding-top: 1rem; }
.pair { display: flex; flex-wrap: wrap; gap: .5rem 2rem; align-items: start; }
.table { overflow-x: auto; min-width: min(30rem, 100%); }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; width: 100%; }
th, td { padding: .2rem 0 .2rem 1.1rem; text-align: right; border-bottom: 1px solid #e8ebed; }
td { white-space: nowrap; }
th:first-child { padding-left: 0; text-align: left; font-weight: normal; }
img { max-width: 100%; }
pre { white-space: pre-wrap; overflow-wrap: anywhere; background: #fdf0ee; padding: .7rem; }
.strong { font-weight: bold; }
.faint, .note { color: #626c74; }
"""


def as_page(presentation: Presentation) -> str:
    faults = [f"<pre>{_text(str(fault))}</pre>" for fault in presentation.faults]
    lines = [
        "<!DOCTYPE html>",
        '<html lang="en"><head><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{_text(presentation.title)}</title><style>{_STYLE}</style></head><body><main>",
        f"<h1>{_text(presentation.title)}</h1>",
        *(f"<p>{_text(line)}</p>" for line in presentation.method),
        *(f'<p class="note">{_text(note)}</p>' for note in presentation.notes),
        *(["<section><h2>Holes in the rules</h2>", *faults, "</section>"] if faults else []),
        *(
            line
            for table in presentation.tables
            if table.rows and not table.brief
            for line in _section(table)
        ),
        *_rules(presentation.games),
        "</main></body></html>",
    ]
    return "\n".join(lines) + "\n"


def _text(text: str) -> str:
    return html.escape(plain(text))


def _section(table: Section) -> Iterator[str]:
    yield f'<section><h2>{_text(table.title)}</h2><div class="pair"><div class="table"><table>'
    if any(table.headers):
        headers = "".join(f'<th scope="col">{_text(header)}</th>' for header in table.headers)
        yield f"<tr><th></th>{headers}</tr>"
    for name, cells in table.rows:
        figures = "".join(f'<td class="{cell.weight}">{_text(cell.text)}</td>' for cell in cells)
        yield f'<tr><th scope="row">{_text(name)}</th>{figures}</tr>'
    yield "</table></div>"
    if table.plot:
        picture = base64.b64encode(as_svg(table.plot)).decode()
        yield f'<img alt="Plot: {_text(table.title)}" src="data:image/svg+xml;base64,{picture}">'
    yield "</div>"
    if table.note:
        yield f'<p class="note">{_text(table.note)}</p>'
    yield "</section>"


def _rules(games: Mapping[str, Game]) -> Iterator[str]:
    yield "<section><h2>The rules that were measured</h2>"
    for label, game in games.items():
        facts = [
            title(game),
            *(
                f"{note.name}: {note.text}"
                for note in game.spec.notes
                if note.kind == "variant" and note.text
            ),
            "; ".join(as_set_flag(name, value) for name, value in game.options.items()),
        ]
        if label:
            yield f"<h3>{_text(label)}</h3>"
        yield from (f"<p>{_text(fact)}</p>" for fact in facts if fact)
    yield "</section>"
