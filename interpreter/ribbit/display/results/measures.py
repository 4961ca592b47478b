"""A designer's own measures, and the moves where a record stands, as tables."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ribbit.display.results import words
from ribbit.display.results.presentation import Bar, Bars, Datum, Lengths, Section
from ribbit.game.study import Bounds, Measured, MeasuredValue, MoveValue
from ribbit.seats import seat_at
from ribbit.simulation import Interval

MOST_ROWS = 24  # of a measure's values in a terminal; a number's are then put in bands
_MEANS = {"number": "mean", "flag": "holds", "player": "that player wins"}


def measure_tables(measures: Mapping[str, Measured], share_places: int, sampled: bool) -> Iterator[Section]:
    def cells(text: str, span: str | None) -> list[Datum]:
        return [Datum(text), *([Datum(span or "", "faint")] if sampled else [])]

    def share(value: float, interval: Bounds | None) -> list[Datum]:
        return cells(
            words.share(value, share_places),
            interval and words.share_range(Interval(*interval), share_places),
        )

    extra = (words.INTERVAL,) if sampled else ()
    for name, found in measures.items():
        rows = []
        if found.mean is not None and found.kind == "number":
            places = words.places_for(found.mean) if sampled else 4
            span = found.interval and words.number_range(Interval(*found.interval), places)
            mean = words.number(found.mean, places)
            rows.append(("mean", cells(mean, span)))
        elif found.mean is not None:
            rows.append((_MEANS[found.kind], share(found.mean, found.interval)))
        if found.taken < 1 - words.SPECK:
            rows.append(("has a value", share(found.taken, None)))
        yield Section(f"Measure {name}", ("figure", *extra), rows, note=found.text)
        if not found.values:
            continue
        seats = range(max(len(each.seats or ()) for each in found.values))
        names = [_name(found.kind, each.value) for each in found.values]
        by_value = [
            (
                label,
                [
                    *share(each.share, each.interval),
                    *(_wins(each, seat_index, share_places) for seat_index in seats),
                ],
            )
            for label, each in zip(names, found.values, strict=True)
        ]
        plot: Bars | Lengths = Bars(
            "share of finished games",
            names,
            {"": [Bar(each.share, each.interval and Interval(*each.interval)) for each in found.values]},
            True,
        )
        headers = ("share", *extra, *(f"seat {seat_at(seat_index)} wins" for seat_index in seats))
        many = len(by_value) > MOST_ROWS
        numbers = {each.value: each.share for each in found.values if isinstance(each.value, int)}
        if many and found.kind == "number":
            plot = Lengths({"": numbers}, name)
            yield Section("In bands", ("share",), _bands(numbers, share_places), brief=True)
        yield Section("By value", headers, by_value, plot, detail=many and found.kind == "number")


def _name(kind: str, value: object) -> str:
    if value is None or kind == "flag":
        return "no value" if value is None else "yes" if value else "no"
    return f"seat {value}" if kind == "player" else str(value)


def _wins(found: MeasuredValue, seat_index: int, places: int) -> Datum:
    if not found.seats:
        return Datum("-", "faint")
    if not found.seat_intervals:
        return Datum(words.share(found.seats[seat_index], places))
    span = words.share_range(Interval(*found.seat_intervals[seat_index]), 1)
    return Datum(f"{words.share(found.seats[seat_index], 1)} ({span})")


def _bands(shares: Mapping[int, float], places: int) -> list[tuple[str, list[Datum]]]:
    low, high = min(shares), max(shares)
    width = (high - low) // (MOST_ROWS // 2) + 1
    return [
        (
            f"{first} to {min(first + width - 1, high)}",
            [
                Datum(
                    words.share(
                        sum(share for value, share in shares.items() if first <= value < first + width),
                        places,
                    )
                )
            ],
        )
        for first in range(low, high + 1, width)
    ]


def move_table(moves: Sequence[MoveValue], places: int) -> Section:
    best, sampled = any(each.played is not None for each in moves), any(each.interval for each in moves)
    names = [f"seat {each.seat}: {each.move}" for each in moves]
    rows = []
    for name, each in zip(names, moves, strict=True):
        if best:
            value = Datum(words.number(each.value, 4, True), "strong" if each.played else "plain")
            rows.append((name, [value, Datum(words.share(each.played, 1) if each.played else "")]))
        else:
            span = (
                [Datum(words.share_range(Interval(*each.interval), places), "faint")] if each.interval else []
            )
            rows.append((name, [Datum(words.share(each.value, places)), *span]))
    headers = ("value", "played") if best else ("wins", words.INTERVAL) if sampled else ("wins",)
    bars = [Bar(each.value, each.interval and Interval(*each.interval)) for each in moves]
    note = "Each figure is for the seat that makes the move, with play going on as above."
    return Section(
        "Move", headers, rows, Bars(headers[0], names, {"": bars}, not best) if moves else None, note
    )
