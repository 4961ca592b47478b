"""A game's name and some variants to one checked document."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ribbit.errors import spec_error
from ribbit.source.changes import Amendment
from ribbit.source.documents import Document, SpecFiles, with_parts
from ribbit.source.files import shown
from ribbit.source.library import Note, find_game, find_variant, handle
from ribbit.source.merge import Merger
from ribbit.source.nodes import Mapping


@dataclass(frozen=True)
class Spec:
    root: Mapping  # one game document, with its parts and variants merged in
    game: str  # what to pass to read_spec again: a bundled name, or an absolute path
    variants: tuple[str, ...]  # likewise, in the order in which they apply
    files: tuple[Path, ...]  # all that were read, spreadsheets too
    notes: tuple[Note, ...]  # of each variant in use, then each part
    changes: tuple[Amendment, ...] = ()  # that the variants made
    text: str | None = None  # if it is in no file
    part_files: frozenset[str] = frozenset()  # as places name them


def read_spec(
    game: str | Path, variants: Sequence[str | Path] = (), unsaved: dict[Path, str] | None = None
) -> Spec:
    """`game` may also be a variant, which then brings its base. `unsaved` texts stand in for their files."""
    return _merged(SpecFiles(unsaved), find_game(game), variants)


def spec_from(text: str) -> Spec:
    """Of a text that is in no file. Other files are looked for from the working folder."""
    path = Path("game.yaml").absolute()
    return replace(_merged(SpecFiles({path: text}), path, ()), text=text)


def _merged(files: SpecFiles, path: Path, variants: Sequence[str | Path]) -> Spec:
    chains = [files.lineage(path)]
    base = chains[0][0]
    chains += [_variant_of(base, files.lineage(find_variant(name, base.path))) for name in variants]
    bases = {variant: set(chain[1:depth]) for chain in chains for depth, variant in enumerate(chain) if depth}
    parts = files.parts(base)
    merger = Merger(with_parts(base, parts), bases)
    ordered = list(merger.overridden)
    for variant in ordered:
        new = [part for part in files.parts(variant) if part not in parts]
        merger.apply(variant, new)
        parts += new
    return Spec(
        root=files.with_hints(merger.finish() if ordered else merger.root),
        game=handle(base.path),
        variants=tuple(handle(variant.path) for variant in ordered),
        files=files.files,
        notes=tuple(Note.of(each.kind, each.body) for each in (*ordered, *parts)),
        changes=tuple(merger.made),
        part_files=frozenset(part.place.file for part in parts),
    )


def _variant_of(base: Document, chain: list[Document]) -> list[Document]:
    if len(chain) == 1:
        message = f"{shown(chain[0].path)} is a game, not a variant."
        raise spec_error(
            "not-a-variant", message, chain[0].place, "A variant's file has 'variant:' and 'of:'."
        )
    if chain[0] is not base:
        theirs, ours = (shown(Path(handle(game.path))) for game in (chain[0], base))
        message = f"'{chain[1].name}' is a variant of {theirs}, not of {ours}."
        raise spec_error("wrong-game", message, chain[1].body.entries["of"].place, "Change its 'of:' line.")
    return chain
