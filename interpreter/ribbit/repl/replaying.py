"""Going through a saved game or a counterexample, to see how it ends."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, replace

from ribbit.errors import Diagnostic, RecordError
from ribbit.game.record import Record
from ribbit.game.state import Outcome
from ribbit.phrases import counted, seats_named
from ribbit.repl.screen import Screen
from ribbit.table.opening import OTHER_RULES
from ribbit.table.status import breakdown, broken_invariants, heading, result, without_secrets
from ribbit.table.timeline import Timeline


@dataclass(frozen=True)
class Replay:
    timeline: Timeline
    other_rules: bool
    outcome: Outcome | None
    faults: tuple[Diagnostic, ...]
    repeats: int | None  # after how many moves the last position first stood, if that was earlier


def replay_record(record: Record, seat: int | None = None) -> Replay:
    """With a `seat`, its faults quote no values that could be secret."""
    timeline, faults = Timeline(record.game), dict[str, Diagnostic]()
    timeline.view(seat)  # refuses a seat that the game lacks
    if misfit := timeline.follow(record):
        raise RecordError(replace(misfit, fix="`ribbit play --load` goes on from the moves before it."))
    for index, passage in enumerate(timeline.passages):
        for name, broken in broken_invariants(passage.after, with_values=seat is None).items():
            when = f"After move {index}" if index else "At the start"
            faults.setdefault(name, replace(broken, message=f"{when}: {broken.message}"))
    if stop := breakdown(timeline.passages[-1]):
        faults[""] = without_secrets(stop, timeline.passages[-1]) if seat else stop
    earlier = (index for index, each in enumerate(timeline.passages[:-1]) if each.after == timeline.state)
    outcome, repeats = (None, None) if stop else (timeline.state.outcome, next(earlier, None))
    return Replay(timeline, bool(record.rules), outcome, tuple(faults.values()), repeats)


def show_replay(screen: Screen, replay: Replay, seat: int | None, boards: bool, trace: bool) -> None:
    passages, state, secrets = replay.timeline.passages, replay.timeline.state, seat is None
    screen.say(heading(state.game), "bold")
    if replay.other_rules:
        screen.say(OTHER_RULES, "yellow")
    stops = [index for index, each in enumerate(passages[:-1], 1) if boards and each.after.to_move]
    remarks = [each for each in replay.timeline.remarks if seat in (None, each.seat)]
    pauses = sorted({*stops, *(each.after + 1 for each in remarks), len(passages)})
    for start, stop in itertools.pairwise([0, *pauses]):
        screen.story(replay.timeline.story(seat, start=start, stop=stop, secrets=secrets, trace=trace))
        for remark in remarks:
            if remark.after + 1 == stop:
                screen.say(str(remark), "italic")
        if stop in stops or stop == len(passages):
            screen.board(screen.draw(passages[stop - 1].after, seat, secrets))
    for fault in replay.faults:
        screen.report(fault, "fault")
    moves = counted(len(replay.timeline), "move")
    if outcome := replay.outcome:
        screen.say(f"Game over after {moves}: {result(outcome)}", "bold")
    elif breakdown(passages[-1]):
        screen.say(f"Play cannot go on after {moves}.", "bold")
    else:
        waiting = f"{seats_named(state.to_move)} to move" if state.to_move else "chance must fall"
        screen.say(f"The game is not over after {moves}: {waiting}.", "bold")
    if replay.repeats is not None:
        when = f"after move {replay.repeats}" if replay.repeats else "at the start"
        screen.say(f"This position also stood {when}, so play could go round for ever.")


def result_data(outcome: Outcome | None) -> dict[str, object]:
    """For `--json`. The ending is null until the game is over."""
    return {
        "winners": outcome.winners if outcome else [],
        "ending": outcome and outcome.ending,
        "scores": outcome and outcome.scores,
    }
