"""Reads the files of one spec, each once, and takes in the parts that they include."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from ribbit import limits
from ribbit.errors import Place, SpecError, spec_error
from ribbit.source import paths
from ribbit.source.files import shown
from ribbit.source.library import find_game, find_part, find_sheet
from ribbit.source.nodes import Mapping, Node, Scalar, Sequence, pairs_of, scalars_of, text_of
from ribbit.source.paths import RulePath
from ribbit.source.reader import duplicate, read_file, read_text
from ribbit.source.schema import bare
from ribbit.source.shape import check_file
from ribbit.source.spreadsheet import CardSheet, read_sheet


@dataclass(frozen=True, eq=False)
class Document:
    path: Path
    kind: str  # game, variant or part
    body: Mapping

    @property
    def name(self) -> str:
        return text_of(self.body, self.kind)

    @property
    def place(self) -> Place:
        return self.body.entries[self.kind].place

    def sections(self) -> list[tuple[Scalar, Mapping]]:
        return [(key, value) for key, value in self.body.pairs() if isinstance(value, Mapping)]


class SpecFiles:
    def __init__(self, unsaved: dict[Path, str] | None = None) -> None:
        self.unsaved = unsaved or {}
        self.documents: dict[Path, Document] = {}
        self.sheets: dict[tuple[Path, str], CardSheet] = {}  # by file and kind of card

    @property
    def files(self) -> tuple[Path, ...]:
        return *self.documents, *dict.fromkeys(path for path, _ in self.sheets)

    def read(self, path: Path, place: Place | None = None) -> Document:
        if path not in self.documents:
            self._make_room(place)
            text = self.unsaved.get(path)
            kind, body = check_file(read_file(path) if text is None else read_text(text, shown(path)))
            self.documents[path] = Document(path, kind, self._with_sheets(body, (), body, path.parent))
        return self.documents[path]

    def _make_room(self, place: Place | None) -> None:
        if len(self.documents) + len(self.sheets) >= limits.FILES:
            raise spec_error("too-many-files", f"A spec may be made of at most {limits.FILES} files.", place)

    def _with_sheets(self, node: Mapping, above: RulePath, body: Mapping, folder: Path) -> Mapping:
        """Each table of cards that names a file gives way to its rows, in a variant's changes too."""
        pairs = []
        for key, value in node.pairs():
            changes = node is body and key.text in ("add", "replace")
            path = () if changes else (*above, *paths.split(key.text)[0])
            if isinstance(value, Mapping) and len(path) < 3 and path[:1] in ((), ("cards",)):
                value = self._with_sheets(value, path, body, folder)
            elif (
                isinstance(value, Scalar)
                and len(path) == 3
                and path[::2] == ("cards", "table")
                and value.text
            ):
                sheet = find_sheet(value.text.strip(), folder, value.place), path[1]
                if sheet not in self.sheets:
                    self._make_room(value.place)
                    lists = (each for _, each in pairs_of(body, "words") if isinstance(each, Sequence))
                    words = [word.text for each in lists for word in each.items if isinstance(word, Scalar)]
                    self.sheets[sheet] = read_sheet(*sheet, words)
                value = self.sheets[sheet].table
            pairs.append((key, value))
        return Mapping.of(pairs, node.place)

    def with_hints(self, root: Mapping) -> Mapping:
        """A game, with the names and texts from its spreadsheets wherever `display` gives none."""
        hints = {key.text: (key, value) for key, value in pairs_of(root, "display")}
        for sheet in reversed(self.sheets.values()):
            for key, theirs in sheet.hints.pairs():
                key, own = hints.get(key.text, (key, theirs))
                assert isinstance(theirs, Mapping) and isinstance(own, Mapping)
                hints[key.text] = key, Mapping.of([*theirs.pairs(), *own.pairs()], own.place)
        if not any(sheet.hints.entries for sheet in self.sheets.values()):
            return root
        key = root.keys.get("display", Scalar("display", root.place))
        return root.having(key, Mapping.of(hints.values(), key.place))

    def lineage(self, path: Path) -> list[Document]:
        """A game, then each variant that builds on it, down to this file."""
        chain = [self.read(path)]
        place = None
        while chain[-1].kind == "variant":
            last = chain[-1]
            place = last.body.entries["of"].place
            base = self.read(find_game(text_of(last.body, "of"), last.path.parent, place), place)
            _check_chain(chain, base, place, "is a variant of")
            chain.append(base)
        if chain[-1].kind == "part":
            message = f"{shown(chain[-1].path)} is a part, not a game."
            raise spec_error(
                "not-a-game", message, place or chain[-1].place, "List it under a game's 'include'."
            )
        return chain[::-1]

    def parts(self, document: Document) -> list[Document]:
        """Everything that a file includes, once each, with a part after those that it includes."""
        found: list[Document] = []

        def visit(chain: list[Document]) -> None:
            for name in scalars_of(chain[-1].body, "include"):
                part = self.read(find_part(name.text, chain[-1].path.parent, name.place), name.place)
                _check_chain(chain, part, name.place, "includes")
                if part.kind != "part":
                    message = f"{shown(part.path)} is a {part.kind}, and only a part can be included."
                    raise spec_error("not-a-part", message, name.place, "A part's file has a 'part:' line.")
                if part not in found:
                    visit([*chain, part])
                    found.append(part)

        visit([document])
        return found


def _check_chain(chain: list[Document], following: Document, place: Place, link: str) -> None:
    if following in chain:
        names = [shown(each.path) for each in (*chain[chain.index(following) :], following)]
        message = f"These files go round in a circle: {names[0]} {link} {f', which {link} '.join(names[1:])}."
        raise spec_error("file-cycle", message, place)
    if len(chain) > limits.FILE_DEPTH:
        raise spec_error(
            "chain-too-long", f"Files build on one another more than {limits.FILE_DEPTH} deep.", place
        )


def with_parts(game: Document, parts: list[Document]) -> Mapping:
    """The game as one document. In each section, what the parts bring comes first."""
    sections: dict[str, tuple[Scalar, dict[str, tuple[Scalar, Node]]]] = {}
    problems = []
    for document in (*parts, game):
        for title, section in document.sections():
            entries = sections.setdefault(title.text, (title, {}))[1]
            for key, value in section.pairs():
                first = entries.setdefault(bare(key.text), (key, value))[0]
                if first is not key:
                    problems.append(duplicate(bare(key.text), key.place, first.place))
    if problems:
        raise SpecError(*problems)
    own = [(key, value) for key, value in game.body.pairs() if key.text != "include"]
    merged = [(title, Mapping.of(entries.values(), title.place)) for title, entries in sections.values()]
    return Mapping.of([*own, *merged], game.body.place)
