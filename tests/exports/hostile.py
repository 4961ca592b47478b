"""A game whose texts try to be markup, and the same game with harmless ones."""

import json

TEXTS = [
    '"]; 9 -> 8 [URL="javascript:alert(1)"]; // \\',
    "<script>alert(1)</script> </data></text> <!-- ]]> &amp; &#60; &x;",
    "\\N \\G \\l \\n {a|b} <b>",
    "\x1b[2J \x07 \u202e \uffff \x85 \u2028 x",
    "# a\n\n```\n![x](http://example.invalid/x.png) [y](z) *b* _i_ `c` ~~s~~ | {: onclick=x }\n\n---",
    "1. www.example.invalid http://example.invalid [bold red]x[/] :smile: $x$",
    "- [ ] a",
    "!!! note",
    "é 蛙 " + "long " * 5000,
]


def game(text):
    quoted = json.dumps(text)
    notes = f"text: {quoted}, ruling: {quoted}"
    return f"""
        ribbit: 1
        game: {quoted}
        text: {quoted}
        credits: {quoted}
        players: 1
        options:
          _goal_: {{default: 1, {notes}}}
        words:
          sides: [left, right]
        cards:
          token: {{table: {{__a__: {{rank: 1}}, b: {{rank: 2}}}}, start: pile, {notes}}}
        zones:
          pile: {{{notes}}}
        counters:
          __n__: {{range: 0..1, {notes}}}
        define:
          done: {{is: __n__ == _goal_, {notes}}}
        actions:
          go:
            {{choose: card in pile, require: {{ever: {{that: true, {notes}}}}}, {notes},
            do: {{count: {{do: "add 1 to __n__\\nsay \\"``` <b>\\"", {notes}}}}}}}
        phases:
          turn: {{by: players, actions: [go], {notes}}}
        flow: [turn]
        endings:
          over: {{when: done, winner: players, {notes}}}
        display:
          left: {{name: {quoted}}}
          b: {{name: {quoted}}}
    """
