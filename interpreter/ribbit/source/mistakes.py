"""The slips that people make in YAML, in a designer's words."""

from __future__ import annotations

import re
import unicodedata

import yaml

from ribbit import limits
from ribbit.errors import Diagnostic, Place, spec_error
from ribbit.source.nodes import Node, Scalar
from ribbit.source.places import Page

MOST = 50  # problems reported at once
QUOTE_IT = "Put the whole value in straight quotes."
STEPS_NEED_A_BAR = "For steps, put | after the key and write them on the lines below, indented."

_UNREADABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
_CURLY = re.compile(r"(?:^|[:\-\[{,]) *([\u201c\u201d\u201e\u2018\u2019])")
_KEY = re.compile(r" *(?:- +)*(?:[^\s\"'\[{#][^#]*?|\"[^\"]*\"|'[^']*'):(?: +|$)")
_COMMENT = re.compile(r" +(#)(.?)")
_COLON = re.compile(r"\s*:")
_UNFINISHED = re.compile(r"(?:[=<>+*/(]|\.\.)$")


def check_characters(page: Page) -> None:
    if found := _UNREADABLE.search(page.text):
        name = unicodedata.name(found[0], "a control character").lower()
        message = f"There is an invisible character here: U+{ord(found[0]):04X}, {name}."
        fix = "Delete it, or save the file as plain text with the encoding UTF-8."
        raise spec_error("bad-character", message, page.place(found.start()), fix)


def cut_by_comment(page: Page, value: str, end: int) -> Diagnostic | None:
    """A # after an unquoted value starts a comment. Say so where it was plainly not meant to."""
    found = _COMMENT.match(page.text, end)
    if not found:
        return None
    if value:
        numbered = found[2].isdigit() and value[-1].isalpha()
        cut = (
            numbered
            or value.count('"') % 2
            or value.count("(") > value.count(")")
            or _UNFINISHED.search(value)
        )
    else:
        cut = re.match(r"(\d|[0-9a-fA-F]{6}\b|[0-9a-fA-F]{3}$)", page.text[found.end(1) :][:7].split("\n")[0])
    if not cut:
        return None
    message = "This # starts a comment, which cuts the value short."
    return Diagnostic("cut-by-comment", message, page.place(found.start(1)), QUOTE_IT)


def split_key(page: Page, key: Scalar, end: int, previous: Node | None) -> Diagnostic | None:
    """Inside braces, a key with no colon is the tail of the value before it, or lacks its colon."""
    if _COLON.match(page.text, end):
        return None
    if re.match(r"[\w-]+:\S", key.text):
        return _missing_space(key.place_at(key.text.index(":")))
    if isinstance(previous, Scalar) and previous.text:
        return curly_quotes(previous.place) if _CURLY.match(previous.text) else split_by_comma(previous, key)
    return None


def split_by_comma(before: Scalar, after: Scalar) -> Diagnostic:
    message = (
        f"Inside brackets a comma ends the value, so '{after.text[:40]}' is cut off from what precedes it."
    )
    fix = "Put the whole value in straight quotes. If a new entry begins here, give it a colon."
    return Diagnostic("split-by-comma", message, before.place_at(len(before.text)), fix)


def curly_quotes(place: Place) -> Diagnostic:
    return Diagnostic(
        "curly-quotes", "Curly quotes do not work as quotes.", place, 'Use straight ones: "like this".'
    )


def not_a_key(place: Place) -> Diagnostic:
    return Diagnostic("needs-quotes", "Only a name can stand before a colon, not brackets.", place, QUOTE_IT)


def too_deep(place: Place) -> Diagnostic:
    message = f"Lists and mappings are nested more than {limits.NESTING} deep here."
    return Diagnostic("nested-too-deep", message, place)


def bad_escape(place: Place) -> Diagnostic:
    message = "Inside double quotes a backslash begins a code, and this one is not valid."
    return Diagnostic("bad-escape", message, place, "Use single quotes, or / in a path.")


def missing_colon(place: Place) -> Diagnostic:
    """`place` is on a line that should have been an entry."""
    line = place.excerpt
    if tight := re.match(r" *[^\s:\[{]+(:)\S", line):
        return _missing_space(_at(place, tight.start(1)))
    if tight := re.match(r" *(-)\S", line):
        return Diagnostic(
            "missing-space", "A list's dash needs a space after it.", _at(place, tight.start(1))
        )
    word = re.match(r" *([^\s=\[{]*)", line)
    assert word
    fix = f"Write '{word[1][:40]}: ...'. If the line continues the one above, indent it further."
    return Diagnostic("missing-colon", "This line needs a colon after its name.", _at(place, word.end()), fix)


def _missing_space(place: Place) -> Diagnostic:
    return Diagnostic("missing-space", "This colon needs a space after it.", place)


def _at(place: Place, index: int) -> Place:
    return Place(place.file, place.line, index + 1, place.excerpt)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def explain(error: yaml.MarkedYAMLError, page: Page) -> Diagnostic:
    """The likeliest cause of a parser's error."""
    said = f"{error.context} {error.problem}"
    index = error.problem_mark.index if error.problem_mark else 0
    place = page.place(index)
    opened = page.place(error.context_mark.index) if error.context_mark else place
    line, char = place.excerpt, page.text[index : index + 1]
    if char == "\t" or "\t" in line[: len(line) - len(line.lstrip())]:
        return Diagnostic(
            "tab", "YAML does not allow a tab here.", _at(place, line.index("\t")), "Use spaces."
        )
    if line.startswith("```"):
        return Diagnostic(
            "code-fence", "This line belongs to the page that the text was copied from.", place, "Remove it."
        )
    if curly := _CURLY.search(line, 0, place.column):
        return curly_quotes(_at(place, curly.start(1)))
    if "depth" in said:
        return too_deep(place)
    if "escape" in said or "hexdecimal" in said:
        return bad_escape(place)
    if "quoted scalar" in said:
        return Diagnostic(
            "unclosed-quote", "This quote is never closed.", opened, "End the text with the same mark."
        )
    if "simple key" in said:
        return missing_colon(opened)
    if "block scalar" in said:
        message = "Nothing may follow | or > on its line."
        return Diagnostic("bad-block", message, place, "Start the text on the next line, indented.")
    if "while parsing a flow" in said:
        return _in_brackets(page, place, opened)
    if "mapping values" in said:
        return _stray_colon(page, place)
    if place.column - 1 <= _indent(line) and char not in "@`%]},":
        return _misaligned(page, place)
    key = _KEY.match(line[:2000])
    start = key.end() if key and key.end() < place.column else place.column - 1
    if char in "]}" and line[start : start + 1] in "[{" and start < place.column - 1:
        return Diagnostic("stray-bracket", f"This {char} closes nothing.", place, "Remove it.")
    message = f"YAML gives its own meaning to a value that begins with {line[start : start + 1] or 'this'}."
    fix = "Put the whole value in quotes of a kind that it does not hold."
    return Diagnostic("needs-quotes", message, _at(place, start), fix)


def _last_opened(page: Page, place: Place) -> Place:
    """The innermost bracket that is still open at this place."""
    end = sum(len(line) + 1 for line in page.lines[: place.line - 1]) + place.column - 1
    still_open: list[int] = []
    for found in re.finditer(r"""(?<!\w)(?:"[^"\n]*"|'[^'\n]*')|(?<!\S)#.*|[][{}]""", page.text[:end]):
        if found[0] in "[{":
            still_open.append(found.start())
        elif found[0] in "]}":
            del still_open[-1:]
    return page.place(still_open[-1]) if still_open else place


def _in_brackets(page: Page, place: Place, opened: Place) -> Diagnostic:
    if opened == place:  # YAML names no bracket where a value is missing altogether
        opened = _last_opened(page, place)
    bracket = opened.excerpt[opened.column - 1 : opened.column]
    char = place.excerpt[place.column - 1 : place.column]
    closer = "]" if bracket == "[" else "}"
    tail = place.excerpt[place.column - 1 :]
    if comment := re.search(r" (#).*[\]}]", opened.excerpt[opened.column :][:2000]):
        message = "This # starts a comment, which hides the closing bracket."
        return Diagnostic("cut-by-comment", message, _at(opened, opened.column + comment.start(1)), QUOTE_IT)
    if not char or char in "]}" or (place.line > opened.line and not re.search(r"[\]}]", tail)):
        message = f"This {bracket} is never closed."
        return Diagnostic("unclosed-bracket", message, opened, f"End it with {closer}.")
    if char == ":":
        if place.line > opened.line and _indent(place.excerpt) <= _indent(opened.excerpt):
            return _in_brackets(page, page.place(len(page.text)), opened)
        fix = "Put a comma between two entries. If the colon is part of the value, put the value in quotes."
        return Diagnostic("unquoted-colon", "This entry has a second colon.", place, fix)
    message = f"Inside {bracket}...{closer}, a value with brackets or quotes in it needs quotes."
    return Diagnostic(
        "needs-quotes", message, place, "Put the whole value in quotes, or add a missing comma."
    )


def _line_above(page: Page, place: Place) -> Place | None:
    for row in range(place.line - 2, -1, -1):
        line = page.lines[row]
        if line.strip() and not line.lstrip().startswith("#"):
            return Place(place.file, row + 1, _indent(line) + 1, line)
    return None


def _stray_colon(page: Page, place: Place) -> Diagnostic:
    key = _KEY.match(place.excerpt[:2000])
    if key and key.end() < place.column:
        message = "YAML takes this colon for the start of a new entry."
        return Diagnostic("unquoted-colon", message, place, f"{QUOTE_IT} {STEPS_NEED_A_BAR}")
    above = _line_above(page, place)
    if above is None or _KEY.match(above.excerpt[:2000]):
        return _misaligned(page, place)
    if re.match(r" *(if|else|for|while|repeat) ", place.excerpt):
        return Diagnostic("unquoted-colon", "YAML takes this step for a new entry.", place, STEPS_NEED_A_BAR)
    return missing_colon(above)


def _misaligned(page: Page, place: Place) -> Diagnostic:
    above = _line_above(page, place)
    if above and not _KEY.match(above.excerpt[:2000]) and re.match(r" *[\w-]+( *[\[{]| *#|$)", above.excerpt):
        return missing_colon(above)
    message = "This line does not line up with the entries around it."
    fix = "Indent the entries of one list or mapping by the same number of spaces."
    return Diagnostic("bad-indent", message, _at(place, _indent(place.excerpt)), fix)
