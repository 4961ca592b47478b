"""Why a sentence does not parse, in a designer's words."""

from __future__ import annotations

import re

import lark
from lark.lexer import PatternStr

from ribbit.errors import SpecError, nearest, spec_error
from ribbit.source.nodes import Scalar

SEVERAL_CHOICES = "Write several choices as a list: `choose: [a in my.hand, b in pool]`."

_FORMS = {
    "move": "move THING [from PLACE] to PLACE [face up]",
    "deal": "deal [up to] NUMBER from ZONE to ZONE [face up]",
    "shuffle": "shuffle ZONE",
    "swap": "swap THING with THING",
    "reveal": "reveal CARDS [to PLAYER]",
    "place": "place PIECE on SPACE",
    "advance": "advance PIECE by NUMBER [free spaces]",
    "remove": "remove THING [from PLACE]",
    "set": "set NAME to VALUE",
    "add": "add NUMBER to COUNTER",
    "subtract": "subtract NUMBER from COUNTER",
    "let": "let NAME be VALUE",
    "roll": "roll DIE",
    "pick": "pick NAME in THINGS at random",
    "ask": "ask PLAYER to ACTION or ACTION",
    "do": "do STEPS",
    "eliminate": "eliminate PLAYER",
    "say": 'say "TEXT"',
    "go": "go again",
    "check": "check endings",
    "finish": "finish with ENDING",
    "if": "if CONDITION: STEP",
    "for": "for NAME in THINGS: STEP",
    "while": "while CONDITION: STEP",
    "repeat": "repeat NUMBER times: STEP",
}

# Words from the table, and from other languages, that start no step.
_NEAR_STEPS = {
    **dict.fromkeys(("draw", "flip"), "To take cards by chance, write `deal 1 from deck to my.hand`."),
    **dict.fromkeys(("discard", "give", "take", "put", "play"), "Write `move THING to PLACE`."),
    **dict.fromkeys(("gain", "score", "increase"), "Write `add NUMBER to COUNTER`."),
    **dict.fromkeys(("pay", "lose", "decrease"), "Write `subtract NUMBER from COUNTER`."),
    "win": "Write `finish with ENDING`.",
    "end": "A turn ends by itself, or when its `while` fails. `finish with ENDING` ends the game.",
    **dict.fromkeys(("if", "for", "while", "repeat"), "Put it on a new line, further to the right."),
    **dict.fromkeys(("peek", "look"), "Write `reveal top 3 of deck to me`."),
    **dict.fromkeys(("exchange", "trade", "switch"), "Write `swap my.hand with p.hand`."),
    **dict.fromkeys(("reverse", "skip"), "Give the phase `next: my.previous if reversed else my.next`."),
    "choose": "Choices go under an action's `choose`. To offer one here, write `ask me to ACTION`.",
    "otherwise": "Write `else:`.",
    "elif": "Write `else if`.",
}

# Turns of phrase, by what stands before the word that does not fit and what follows.
_PHRASES = {
    r"\bis( not)? (on|at) \|(?!least|most)": "Write `PIECE.space is 3`, or `PIECES on 3 is not empty`.",
    r"\|(least|most|than)\b": "Compare numbers with `<`, `<=`, `>` or `>=`.",
    r"(<|>|==)=? *[\w.]+ *\|(<|>|==)": "Compare two at a time, as in `1 < a and a < 3`.",
    r"\bwith (highest|lowest) [^|]*\|(,|and\b|with\b)": "To break a tie: `with highest A then lowest B`.",
    r"\|(starting|beginning) ": "To say who begins a phase, give it `first: PLAYER`.",
    r"\ball [^|]* on [^|]*\|": "To ask whether all are there, count them: `count(my.pawns on home) == 4`.",
    r"\bfor each \|": "Leave out `each`.",
    r"\bmy \|\w": "Join the two with a dot, as in `my.hand`.",
    r"\b(next|previous) \|player": "Write `my.next` or `my.previous`.",
    r"\bmove [^|\n]*\|(back|backwards?|forwards?|ahead|by)\b": "Write `advance PIECE by 1`; back is `by -1`.",
    r"\bshuffle [^|\n]*\|(into|to)\b": "Write `move discards to deck`, and then `shuffle deck`.",
    r"\|(under|beneath|underneath)\b": "Write `move THING to bottom of PLACE`.",
    r"\btop \|\w+ +(\w+ +)?of\b": "Write `top of deck`, or `top 3 of deck`.",
    r"\|face +down": "Leave it out: a card is hidden or not as its zone's `seen_by` says.",
    r"^(optional )?\w+ in [^|]*\|, *(optional )?\w+ in ": SEVERAL_CHOICES,
}

_INSTEAD = {
    "=": "Write `==` or `is` to compare, and `set NAME to VALUE` to change something.",
    "&": "Write `and`.",
    "|": "Write `or`.",
    "!": "Write `not`, or `is not`.",
    "%": "Write `mod`.",
    ";": "Put each step on a line of its own.",
    "\t": "Use spaces, not tabs.",
    "\xa0": "This is a no-break space. Type a plain one.",
    '"': 'Close the text with another " on the same line. Only `say` takes text.',
    "'": "Names and words need no quotes. For what a player owns, write `p.hand`.",
    **dict.fromkeys("{}", "Write a collection in square brackets: [a, b]."),
    **dict.fromkeys("\u201c\u201d\u2018\u2019", 'This is a curly quote. Type a straight one: ".'),
    **dict.fromkeys("\u2013\u2014\u2212", "This is a long dash. Type a plain one: -."),
    "\u2026": "Type two dots for a range: 1..6.",
    "\u2264": "Write `<=`.",
    "\u2265": "Write `>=`.",
    "\u2260": "Write `!=` or `is not`.",
}


def explain_mistake(
    error: lark.UnexpectedInput, parser: lark.Lark, text: str, source: Scalar, shift: int
) -> SpecError:
    def mistake(offset: int, message: str, fix: str) -> SpecError:
        return spec_error("syntax", message, source.place_at(shift + offset), fix)

    at = error.pos_in_stream or 0
    if not isinstance(error, lark.UnexpectedToken):
        shown = "A tab" if text[at] == "\t" else f"The character `{text[at]}`"
        return mistake(at, f"{shown} means nothing here.", _INSTEAD.get(text[at], "Take it out."))

    token, expected = error.token, error.accepts or error.expected
    if token.type in ("$END", "_DEDENT"):
        at = len(text.rstrip()) if token.type == "$END" else at
    if token.type == "_INDENT":
        fix = "Line it up with the step above. To go on with a long step, put brackets round that part."
        return mistake(at + len(re.split(r"\S", text[at:])[0]), "This line is indented too far.", fix)
    if "_INDENT" in expected:
        return mistake(at, "The steps after a colon must be indented.", "Start them further to the right.")
    if "MOVE" in expected and token.type != "$END":
        listed = f"A step starts with one of: {', '.join(_FORMS)}."
        assigning = re.match(r"[\w.()-]+ *([-+:]?)=(?!=)", text[at:])
        fix = _NEAR_STEPS.get(token) or nearest(token, _FORMS, listed)
        if assigning:
            fix = f"Write `{_FORMS[{'+': 'add', '-': 'subtract'}.get(assigning[1], 'set')]}`."
        return mistake(at, f"`{token}` cannot start a step here.", fix)

    opening = re.findall(r"(?:^|[\n:]) *(\w+)", text[:at]) if text.endswith("\n") else []
    form = f"The form is: {_FORMS[opening[-1]]}" if opening and opening[-1] in _FORMS else ""
    around = f"{text[max(at - 80, 0) : at]}|{text[at : at + 20]}"
    phrased = next((fix for phrase, fix in _PHRASES.items() if re.search(phrase, around)), "")
    ended = token.type in ("$END", "_NEWLINE", "_DEDENT")
    if ended and expected & {"RPAR", "RSQB"} and "NAME" not in expected:
        closer = ")" if "RPAR" in expected else "]"
        return mistake(at, "A bracket is still open.", f"Add `{closer}`.")
    if "COLON" in expected and (ended or token in _FORMS or token == "then"):
        return mistake(at, "A colon is missing.", form or "Put `:` before the steps.")
    fix = phrased or form or _suggestion(token, expected, parser)
    return mistake(at, "The sentence stops too soon." if ended else f"`{token}` does not fit here.", fix)


def _suggestion(found: str, expected: set[str], parser: lark.Lark) -> str:
    if "NAME" in expected:
        return "A name or a number must come next." if "NUMBER" in expected else "A name must come next."
    words = [
        t.pattern.value for t in parser.terminals if t.name in expected and type(t.pattern) is PatternStr
    ]
    for needed in ("have", "else"):
        if needed in words:
            return f"`{needed}` must come next."
    return nearest(found, words, "Two values need a word such as `and`, `or`, `is` or `in` between them.")


def explain_indentation(text: str, source: Scalar, shift: int) -> SpecError:
    levels, at = [0], 0
    for line in re.finditer(r"^( *)\S", text, re.MULTILINE):
        at, depth = line.end(1), len(line[1])
        if depth < levels[-1] and depth not in levels:
            break
        levels = [*(level for level in levels if level < depth), depth]
    message = "This line does not line up with any step above it."
    return spec_error(
        "syntax", message, source.place_at(shift + at), "Indent it like the steps it belongs with."
    )
