"""The commands that `--debug` adds, for the author of a spec."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from ribbit.display.console import safe
from ribbit.errors import spec_error
from ribbit.game.examples import as_example
from ribbit.game.game import load
from ribbit.game.reasons import Inspector
from ribbit.repl import rulebook
from ribbit.repl.commands import Command
from ribbit.repl.session import Session
from ribbit.resolver import questions
from ribbit.table.match import Match
from ribbit.table.timeline import Timeline


def debug_commands(session: Session) -> list[Command]:
    def names() -> list[str]:
        return rulebook.rule_names(session.match.game)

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
    match = session.match
    game, tree = match.game, match.game.parse(_needed(expression, "eval count(players)"))
    seat = match.asked or match.timeline.passages[-1].turn or 1
    question, inspector = questions.value(game.ruleset, tree, me=True), Inspector(match.state, seat)
    said = inspector.words(question)
    if inspector.value(question) is False:
        said += f", as {inspector.why_not(question)}"
    session.screen.say(said)


def _chance(session: Session, _: str) -> None:
    match = session.match
    match.picks_chance = not match.picks_chance
    session.stale |= not match.state.to_move
    yours = "You now choose what chance does. `undo` stops at chance too."
    session.screen.say(yours if match.picks_chance else "Chance falls by itself again.")


def _trace(session: Session, _: str) -> None:
    session.audience.trace = on = not session.audience.trace
    session.screen.say("Rules are now named as they fire, also in `log`." if on else "The trace is off.")


def _reach(session: Session, target: str) -> None:
    from ribbit.checks.reach import reach

    match, screen = session.match, session.screen
    is_ending = _needed(target, "reach count(players) == 1") in match.game.rules.endings
    condition, ending = (None, target) if is_ending else (target, None)
    with screen.busy("Searching"):
        found = reach(
            match.game, condition, ending=ending, start=match.timeline.record(), engine=match.engine
        )
    screen.say(f"{found.verdict}: {found.summary}")
    if found.record and (moves := found.record.moves[len(match.timeline) :]):
        for move in moves:
            screen.say(move, indent=2)
        match.timeline.foresee(moves)
        screen.say("`redo` steps through these moves.", "dim")


def _reload(session: Session, _: str) -> None:
    old, trace = session.match, session.audience.trace
    # An option that was left at its default follows the spec, if that has changed too.
    game = load(old.game.spec.game, old.game.players, old.game.spec.variants, old.game.changed_options)
    timeline = Timeline(game, old.timeline.seed)
    misfit = timeline.follow(old.timeline.record())
    match = Match(timeline, old.bot_arguments, old.engine)
    match.picks_chance = old.picks_chance
    if misfit:
        kept = old.autosave.close(finished=True)
        fix = "Play goes on from before it." + (f" The whole game is in {kept}" if kept else "")
        session.screen.report(replace(misfit, fix=fix), "warning")
    else:
        match.autosave = old.autosave
        changed = "have changed" if game.fingerprint != old.game.fingerprint else "are the same"
        session.screen.say(f"The rules {changed}, and every move so far still fits.")
    session.sit_down_to(match)
    session.audience.trace = trace


def _example(session: Session, name: str) -> None:
    session.screen.show(safe(as_example(session.match.timeline.record(), name or "played").rstrip()))
