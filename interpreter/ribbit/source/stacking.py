"""How variants combine: the order in which they apply, and which of their changes clash."""

from __future__ import annotations

from ribbit.errors import Diagnostic, RibbitError, SpecError, spec_error
from ribbit.source import paths
from ribbit.source.amend import commute
from ribbit.source.changes import Amendment
from ribbit.source.documents import Document
from ribbit.source.nodes import Mapping, scalars_of
from ribbit.source.schema import Shape
from ribbit.source.shape import check
from ribbit.source.writer import essence

Variants = dict[Document, set[Document]]


def in_order(bases: Variants) -> Variants:
    """Given the variants that each builds on: each in its turn, with all those that it overrides.

    The order depends on names, `of` and `after` alone, so the order in which they were given never matters.
    """
    named: dict[str, Document] = {}
    for variant in sorted(bases, key=lambda each: (each.name, each.path)):
        if (first := named.setdefault(variant.name, variant)) is not variant:
            message = f"Two different variants are called '{variant.name}'."
            related = (("this is the other", first.place),)
            raise SpecError(Diagnostic("duplicate-variant", message, variant.place, "Rename one.", related))
    waiting = {}
    for variant in named.values():
        for other in scalars_of(variant.body, "excludes"):
            if other.text in named:
                message = f"The variants '{variant.name}' and '{other.text}' cannot be used together."
                raise spec_error("variants-exclude", message, other.place, "Leave one out.")
        after = {named[other.text] for other in scalars_of(variant.body, "after") if other.text in named}
        waiting[variant] = bases[variant] | after
    ordered: Variants = {}
    while waiting:
        ready = next((variant for variant, before in waiting.items() if before <= ordered.keys()), None)
        if ready is None:
            raise _circle(waiting)
        before = waiting.pop(ready)
        ordered[ready] = before.union(*(ordered[each] for each in before))
    return ordered


def _circle(waiting: Variants) -> SpecError:
    chain = [next(iter(waiting))]
    while chain[-1] not in chain[:-1]:
        chain.append(next(each for each in waiting if each in waiting[chain[-1]]))
    names = " after ".join(f"'{each.name}'" for each in chain[chain.index(chain[-1]) :])
    message = f"These variants go round in a circle: {names}."
    return spec_error("variant-cycle", message, chain[-1].place, "Take one out of an 'after' list.")


def is_made_already(change: Amendment, earlier: list[Amendment], root: Mapping) -> bool:
    """Whether an unrelated variant made this very change. Raises if one made a change that clashes."""
    made = False
    for other in earlier:
        shared = min(len(change.path), len(other.path))
        if change.path[:shared] != other.path[:shared]:
            if _loses_its_place(change, other) or _loses_its_place(other, change):
                raise _clash(change, other)
        elif _same(change, other, root):
            made = True
        elif not (
            change.path == other.path
            and change.verb == other.verb == "amend"
            and commute(change.value, other.value)
        ):
            raise _clash(change, other)
    return made


def _loses_its_place(addition: Amendment, other: Amendment) -> bool:
    if not addition.position or other.path != (*addition.path[:-1], addition.position[1]):
        return False
    # Replacing a name in a list takes that name out; replacing a named rule keeps it.
    listed = other.path[0] == "flow" or (len(other.path) == 4 and other.path[2] in ("actions", "phases"))
    return other.verb == "remove" or (other.verb == "replace" and listed)


def _same(one: Amendment, other: Amendment, root: Mapping) -> bool:
    if (one.verb, one.path, one.position, one.key.text) != (
        other.verb,
        other.path,
        other.position,
        other.key.text,
    ):
        return False
    if one.value is None or other.value is None:
        return True
    shape = paths.trail(root, one.path)[-1][1]
    if one.verb == "amend":
        shape = Shape(holds=shape.holds)
    try:
        return essence(check(one.value, shape, ""), shape) == essence(check(other.value, shape, ""), shape)
    except RibbitError:
        return False


def _clash(change: Amendment, other: Amendment) -> SpecError:
    later, first = change.variant.name, other.variant.name
    rule = min(change, other, key=lambda each: (len(each.path), each.position is not None)).target
    fix = (
        f"Leave one out, or say which has the last word: 'after: [{first}]' in {later}, "
        f"or 'after: [{later}]' in {first}."
    )
    message = f"The variants '{first}' and '{later}' both bear on {rule}, and neither comes after the other."
    related = ((f"'{first}' makes its change here", other.place),)
    return SpecError(Diagnostic("variants-clash", message, change.place, fix, related))
