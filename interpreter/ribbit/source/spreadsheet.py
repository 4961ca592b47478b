"""Cards from a spreadsheet: turns a CSV file into the table that a spec could have held."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from ribbit import limits
from ribbit.errors import Diagnostic, Place, SpecError, spec_error
from ribbit.source.files import file_text, shown
from ribbit.source.nodes import Mapping, Node, Scalar, Sequence
from ribbit.source.schema import is_name

SUFFIXES = (".csv", ".tsv", ".txt")
SAVE_AS_CSV = "In the spreadsheet program, save or export it as CSV, with the encoding UTF-8."

_SEPARATORS = ",;\t|"
_ABOVE_HEADINGS = 50  # rows of titles and notes
_COPIES = ("copies", "count", "quantity", "qty")
_TEXTS = ("text", "description", "flavour", "flavor", "flavour_text", "flavor_text", "card_text", "notes")
_TOTALS = re.compile(
    r"(grand |sub)?(total|totals|totale|totaal|sum|summe|somme|suma|gesamt):?", re.IGNORECASE
)
_BLANKS = ("", "-", "\u2013", "\u2014")
_LONGEST_PHRASE = 4  # words in one value; more make a sentence
# A ticked box is saved in the language of the spreadsheet program.
_TRUE = "true yes wahr vrai verdadero verdadeiro vero waar sant sann sand tosi prawda pravda igaz истина"
_FALSE = "false no falsch faux falso onwaar falskt usann falsk epätosi fałsz nepravda hamis ложь"
_FLAGS = dict.fromkeys(_TRUE.split(), "true") | dict.fromkeys(_FALSE.split(), "false")
_WHOLE = re.compile(r"([+-]?)([0-9]+|[0-9]{1,3}(?:[ '\u2019][0-9]{3})+)(?:\.0{1,2}|,00|[.,]0{4,})?")
_SCIENTIFIC = re.compile(r"-?[0-9][.,]?[0-9]{0,4}[Ee]\+0?[0-9]")
_FIGURES = re.compile(r"[+-]?[0-9]*[.,][0-9][0-9.,]*")


@dataclass(frozen=True, slots=True)
class CellPlace(Place):
    """`line` is the row and `column` the column, as a spreadsheet program counts them."""

    def __str__(self) -> str:
        letters, rest = "", self.column
        while rest:
            rest, letter = divmod(rest - 1, 26)
            letters = chr(ord("A") + letter) + letters
        return f"{self.file}, row {self.line}, column {letters}"


@dataclass(frozen=True)
class CardSheet:
    table: Mapping  # each card's attributes, by its name
    hints: Mapping  # for `display`: the names as they were typed, and the texts


def read_sheet(path: Path, kind: str, words: list[str]) -> CardSheet:
    """`kind` may head the column of names. A value that is among `words` takes their capitals."""
    try:
        text = file_text(path)
    except SpecError as error:
        first = error.diagnostics[0]
        fix = SAVE_AS_CSV if first.code in ("not-text", "bad-encoding") else first.fix
        raise SpecError(Diagnostic(first.code, first.message, CellPlace(shown(path), 1, 1), fix)) from None
    grid = _Grid(shown(path), unicodedata.normalize("NFC", text), kind)
    cards = grid.cards()
    facts: dict[int, list[tuple[Scalar, Node]]] = {row: [] for row in cards}
    texts: dict[int, list[str]] = {row: [] for row in cards}
    spellings = _Spellings(words)
    for column, heading in grid.attributes().items():
        cells = {row: cell for row in cards if (cell := grid.cell(row, column)).text not in _BLANKS}
        if heading.text in _TEXTS or (heading.text != "copies" and _is_prose(list(cells.values()))):
            for row, cell in cells.items():
                texts[row].append(cell.text)
        else:
            for row, value in _values(heading.text, cells, spellings).items():
                facts[row].append((heading, value))
    hints: list[tuple[Scalar, Node]] = []
    for row, name in cards.items():
        typed = grid.cell(row, grid.names).text
        said = {"name": typed * (typed != name.text), "text": " ".join(texts[row])}
        pairs = [(Scalar(key, name.place), Scalar(each, name.place)) for key, each in said.items() if each]
        if pairs and is_name(name.text):
            hints.append((name, Mapping.of(pairs, name.place)))
    place = grid.cell(grid.top, grid.names).place
    table = Mapping.of(((name, Mapping.of(facts[row], name.place)) for row, name in cards.items()), place)
    return CardSheet(table, Mapping.of(hints, place))


def _bad(message: str, place: Place, fix: str) -> SpecError:
    return spec_error("bad-spreadsheet", message, place, fix)


class _Grid:
    """The cells of a file. Rows and columns count from 0."""

    def __init__(self, file: str, text: str, kind: str) -> None:
        self.file = file
        if sum(map(text.count, f"{_SEPARATORS}\n\r")) > 4 * limits.VALUES:
            raise self._too_large()
        # The separator depends on the locale. It is the one that makes a heading for the names stand alone.
        kind = _heading(kind)
        titles = ("name", "card_name", f"{kind}_name", "card", kind, f"{kind}s", "title")
        found = []
        for separator in _SEPARATORS:
            for top, row in zip(range(_ABOVE_HEADINGS), _reader(text, separator, strict=False), strict=False):
                headings = [_heading(cell) for cell in row]
                if title := next((title for title in titles if title in headings), None):
                    alone = sum(map(bool, headings)) == 1  # so perhaps only a title above the headings
                    found.append((alone, title != "name", top, -len(row), headings.index(title), separator))
        if not found:
            fix = "Put a row of headings above the cards, with Name over their names."
            raise _bad("No column is headed Name.", CellPlace(file, 1, 1), fix)
        *_, self.top, _, self.names, separator = min(found)
        self.rows: list[list[str]] = []
        try:
            for row in _reader(text, separator, strict=True):
                self.rows.append(row)
        except csv.Error as error:
            cause = "is too long" if "limit" in str(error) else "has quotation marks that do not pair up"
            raise _bad(
                f"A cell in this row {cause}.", CellPlace(file, len(self.rows) + 1, 1), SAVE_AS_CSV
            ) from None
        self.filled = [row for row in range(self.top + 1, len(self.rows)) if "".join(self.rows[row]).strip()]
        if len(self.filled) > limits.THINGS:
            message = f"A game can have at most {limits.THINGS:,} cards."
            raise spec_error("too-large", message, self.cell(self.filled[limits.THINGS], 0).place)
        if len(self.filled) * sum(map(bool, self.rows[self.top])) > limits.VALUES:
            raise self._too_large()

    def _too_large(self) -> SpecError:
        message = f"A spreadsheet may hold at most {limits.VALUES:,} cells."
        return spec_error("too-large", message, CellPlace(self.file, 1, 1), "Delete unused rows and columns.")

    def cell(self, row: int, column: int) -> Scalar:
        text = self.rows[row][column] if column < len(self.rows[row]) else ""
        lines = (" ".join(line.split()) for line in text.replace("\u200b", "").strip().splitlines())
        return Scalar("\n".join(lines), CellPlace(self.file, row + 1, column + 1))

    def attributes(self) -> dict[int, Scalar]:
        """The heading of each column but that of the names."""
        found: dict[str, tuple[int, Scalar]] = {}
        for column in (column for column, text in enumerate(self.rows[self.top]) if text.strip()):
            cell = self.cell(self.top, column)
            name = "copies" if _heading(cell.text) in _COPIES else _heading(cell.text)
            if name in found:
                related = (("this is the other", found[name][1].place),)
                message = f"Two columns are headed `{name}`."
                raise SpecError(Diagnostic("bad-spreadsheet", message, cell.place, "Rename one.", related))
            if not is_name(name) and cell.text != "#":  # which heads the rows' own numbers
                raise _bad(f"'{cell.text[:40]}' cannot be a heading.", cell.place, "Use a word or two.")
            found[name] = column, Scalar(name, cell.place)
        headed = {column for column, _ in found.values()}
        for row in self.filled:
            for column, text in enumerate(self.rows[row]):
                if text.strip() and column not in headed:
                    fix = "Give the column a heading. If you typed the file, put quotes round commas."
                    raise _bad("This cell has no heading above it.", self.cell(row, column).place, fix)
        return {column: name for column, name in found.values() if column != self.names and name.text}

    def cards(self) -> dict[int, Scalar]:
        """The name in each row that holds a card."""
        found: dict[str, int] = {}
        cards = {}
        for row in (row for row in self.filled if self.rows[row] != self.rows[self.top]):
            cell = self.cell(row, self.names)
            if not cell.text:
                raise _bad("This card has no name.", cell.place, "Name it, or delete the row.")
            self._refuse_footer(row, cell)
            name = _whole(cell.text) or _word(re.sub(r"[^\w'\u2019]+", " ", cell.text))
            if not (is_name(name) or name.isdecimal()):
                raise _bad(
                    f"'{cell.text[:40]}' cannot be a card's name.", cell.place, "Use letters and digits."
                )
            if (first := found.setdefault(name.casefold(), row)) != row:
                fix = "Rename one. For several of one card, give their number in a column headed Copies."
                related = (("this is the other", self.cell(first, self.names).place),)
                message = f"Two rows are called `{name}`."
                raise SpecError(Diagnostic("bad-spreadsheet", message, cell.place, fix, related))
            cards[row] = Scalar(name, cell.place)
        if not cards:
            place = self.cell(self.top, self.names).place
            raise _bad("There are no cards below the headings.", place, "Write a row for each card.")
        return cards

    def _refuse_footer(self, row: int, name: Scalar) -> None:
        """A sum or a note would otherwise become a card, and nobody might notice."""
        alone, wide = (sum(bool(text.strip()) for text in self.rows[each]) for each in (row, self.top))
        apart = not "".join(self.rows[row - 1]).strip()
        if _TOTALS.fullmatch(name.text) and row >= self.filled[max(0, len(self.filled) - 3)]:
            raise _bad("This row looks like a total.", name.place, "Delete it, or move the card further up.")
        if alone == 1 < wide and (apart or (row == self.filled[-1] and " " in name.text)):
            fix = "Delete the row if it is a note. If it is a card, put - in one of its other cells."
            raise _bad(f"'{name.text[:40]}' could be a card or a note.", name.place, fix)


def _reader(text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    rows = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict
    )
    try:
        yield from rows
    except csv.Error:
        if strict:
            raise


def _word(text: str) -> str:
    """`King's Guard` is `Kings-Guard`, and `level 2` is `level_2`."""
    text = re.sub("['\u2019]", "", text).strip()
    return re.sub(r"(?<=\w)[\s-]+(?=(\w))", lambda gap: "_" if gap[1].isdigit() else "-", text)


def _heading(text: str) -> str:
    """`Mana Cost` and `mana-cost:` are `mana_cost`."""
    return "_".join(re.findall(r"\w+", text[:200].lower()))


def _whole(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("\u2212", "-")
    if _SCIENTIFIC.fullmatch(text):
        text = f"{Decimal(text.replace(',', '.')):.4f}"
    found = _WHOLE.fullmatch(text)
    return found[1].strip("+") + (re.sub(r"\D", "", found[2]).lstrip("0") or "0") if found else ""


def _items(text: str) -> list[str]:
    return [
        item.strip()
        for item in re.split(r"[,;|\n]", text.removeprefix("[").removesuffix("]"))
        if item.strip()
    ]


def _is_prose(cells: list[Scalar]) -> bool:
    def sentence(text: str) -> bool:
        return bool(re.fullmatch(r"[^#=].*[.!?]", text, re.DOTALL)) or any(
            len(item.split()) > _LONGEST_PHRASE for item in _items(text)
        )

    return any(sentence(cell.text) for cell in cells) and not any(_whole(cell.text) for cell in cells)


class _Spellings:
    """`Red` and `red` would be two words, which a sheet hardly means."""

    def __init__(self, words: list[str]) -> None:
        self.given = {word.casefold(): word for word in words}
        self.exact = set(words)
        self.met: dict[tuple[str, str], Scalar] = {}

    def of(self, heading: str, word: Scalar) -> Scalar:
        folded = word.text.casefold()
        if folded in self.given:
            return word if word.text in self.exact else Scalar(self.given[folded], word.place)
        if (first := self.met.setdefault((heading, folded), word)).text != word.text:
            message = f"`{word.text}` and `{first.text}` differ only in their capitals."
            related = (("this is the other", first.place),)
            raise SpecError(Diagnostic("bad-spreadsheet", message, word.place, "Spell them alike.", related))
        return word


def _values(heading: str, cells: dict[int, Scalar], spellings: _Spellings) -> dict[int, Node]:
    """One column. If any cell is a list, all are."""
    if all(cell.text.lower() in _FLAGS for cell in cells.values()):
        return {row: Scalar(_FLAGS[cell.text.lower()], cell.place) for row, cell in cells.items()}
    lists = {
        row: [item if _whole(item.text) else spellings.of(heading, item) for item in _listed(cell)]
        for row, cell in cells.items()
    }
    _refuse_strays(heading, [item for items in lists.values() for item in items])
    if all(len(items) == 1 and cells[row].text[0] != "[" for row, items in lists.items()):
        return {row: items[0] for row, items in lists.items()}
    return {row: Sequence(tuple(items), cells[row].place) for row, items in lists.items()}


def _listed(cell: Scalar) -> list[Scalar]:
    if number := _whole(cell.text):
        return [Scalar(number, cell.place)]
    if _FIGURES.fullmatch(cell.text):
        fix = "Write a whole number with digits alone, or a list with a space after each comma."
        raise _bad(f"'{cell.text[:40]}' could be a fraction, a large number or a list.", cell.place, fix)
    items = [_whole(item) or _word(item) for item in _items(cell.text)]
    if not all(_whole(item) or is_name(item) for item in items) or re.fullmatch(r"\d+[ -]\S+", cell.text):
        fix = "Write a whole number, a word, TRUE, FALSE or a list. For free text, head the column Text."
        raise _bad(f"'{cell.text[:40]}' is neither a whole number nor a word.", cell.place, fix)
    return [Scalar(item, cell.place) for item in items]


def _refuse_strays(heading: str, items: list[Scalar]) -> None:
    """Says which cell it is, where the compiler could name only the column."""
    words = [item for item in items if not _whole(item.text)]
    flags = [item for item in words if item.text.lower() in ("true", "false")]
    if heading == "copies" and (wrong := [item for item in items if not item.text.isdecimal()]):
        raise _bad(f"'{wrong[0].text[:40]}' is no number of copies.", wrong[0].place, "Write 0 or more.")
    if len(words) < len(items) and (odd := [word for word in words if not word.text.isalpha()]):
        raise _bad(f"`{heading}` holds numbers, and this is none.", odd[0].place, "Write the number alone.")
    if flags and (others := [item for item in items if item.text.lower() not in _FLAGS]):
        odd = min(flags, others, key=len)
        raise _bad(
            f"`{heading}` mixes TRUE or FALSE with other values.", odd[0].place, "Make them all of one kind."
        )
