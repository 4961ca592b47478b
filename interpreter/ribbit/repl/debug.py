"""The commands that `--debug` adds, for the author of a spec."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from ribbit.display.console import safe
from ribbit.errors import spec_error
from ribbit.game.as_example import as_example
from ribbit.game.game import load
from ribbit.game.reasons import Inspector
from ribbit.repl import rulebook
from ribbit.repl.commands import Command
from ribbit.repl.table import Table
from ribbit.repl.timeline import Timeline

if TYPE_CHECKING:
    from ribbit.repl.session import Session


def debug_commands(session: Session) -> list[Command]:
    def names() -> list[str]:
        return rulebook.rule_names(session.table.game)

    return [
        Command(form, text, partial(run, session), names if run in (_evaluate, _reach) else list)
        for form, text, run in (
            ("eval EXPRESSION", "Work it out here. `me` is the seat to move.", _evaluate),
            ("chance", "Choose what chance does, or stop choosing.", _chance),
            ("trace", "Name each rule as it fires, or stop.", _trace),
            ("reach CONDITION|ENDING", "Can this happen from here, and how soonest?", _reach),
            ("reload", "Read the spec again, and replay this game under it.", _reload),
            ("example [NAME]", "Print the game so far as an example for the spec.", _example),
        )
    ]


def _needed(text: str, sample: str) -> str:
    if not text:
        raise spec_error("bad-argument", "Something must follow that command.", None, f"Such as `{sample}`.")
    return text


def _evaluate(session: Session, expression: str) -> None:
    table = session.table
    game, tree = table.game, table.game.parse(_needed(expression, "eval count(players)"))
    seat = table.asked or table.timeline.passages[-1].turn or 1
    scope, inspector = game.program.scope(seat=seat - 1), Inspector(game, table.state.slots)
    answer = inspector.value(scope, tree)
    said = inspector.words(answer)
    if answer.type_name == "flag" and not answer.value:
        said += f", as {inspector.why_not(scope, tree)}"
    session.screen.say(said)


def _chance(session: Session, _: str) -> None:
    table = session.table
    table.picks_chance = not table.picks_chance
    session.stale |= not table.state.to_move
    yours = "You now choose what chance does. `undo` stops at chance too."
    session.screen.say(yours if table.picks_chance else "Chance falls by itself again.")


def _trace(session: Session, _: str) -> None:
    session.curtain.trace = on = not session.curtain.trace
    session.screen.say("Rules are now named as they fire, also in `log`." if on else "The trace is off.")


def _reach(session: Session, target: str) -> None:
    from ribbit.checks.reach import reach

    table, screen = session.table, session.screen
    is_ending = _needed(target, "reach count(players) == 1") in table.game.rules.endings
    condition, ending = (None, target) if is_ending else (target, None)
    with screen.busy("Searching"):
        found = reach(
            table.game, condition, ending=ending, start=table.timeline.record(), engine=table.engine
        )
    screen.say(f"{found.verdict}: {found.summary}")
    if found.record and (moves := found.record.moves[len(table.timeline) :]):
        for move in moves:
            screen.say(move, indent=2)
        table.timeline.foresee(moves)
        screen.say("`redo` steps through these moves.", "dim")


def _reload(session: Session, _: str) -> None:
    old, trace = session.table, session.curtain.trace
    # An option that was left at its default follows the spec, if that has changed too.
    game = load(old.game.name, old.game.players, old.game.variants, old.game.changed_options)
    timeline = Timeline(game, old.timeline.seed)
    misfit = timeline.follow(old.timeline.record())
    table = Table(timeline, old.bot_arguments, old.engine)
    table.picks_chance = old.picks_chance
    if misfit:
        kept = old.autosave.close(finished=True)
        fix = "Play goes on from before it." + (f" The whole game is in {kept}" if kept else "")
        session.screen.report(replace(misfit, fix=fix), "warning")
    else:
        table.autosave = old.autosave
        changed = "have changed" if game.fingerprint != old.game.fingerprint else "are the same"
        session.screen.say(f"The rules {changed}, and every move so far still fits.")
    session.seat_at(table)
    session.curtain.trace = trace


def _example(session: Session, name: str) -> None:
    session.screen.show(safe(as_example(session.table.timeline.record(), name or "played").rstrip()))
