"""Phases, actions, conditions and branches that never fire."""

from __future__ import annotations

from collections.abc import Sequence

from ribbit.automaton.machine import Site
from ribbit.automaton.statements import Fail, Mark, Tick, walk
from ribbit.checks.inquiry import Inquiry
from ribbit.checks.reading import static
from ribbit.checks.results import Check, Finding, Method, Verdict
from ribbit.errors import Diagnostic, Place
from ribbit.game.game import Game
from ribbit.phrases import counted, for_players

_WORDS = {  # for a rule that cannot fire, and for one that was not seen to
    "phase": ("The phase `{}` can never begin", "The phase `{}` was not seen to begin"),
    "action": ("The action `{}` can never be taken", "The action `{}` was not seen to be taken"),
    "condition": (
        "The condition `{}` can never refuse a move",
        "The condition `{}` was not seen to refuse a move",
    ),
    "branch": ("These steps can never run", "These steps were not seen to run"),
}


def compiled_sites(game: Game) -> set[Site]:
    """Those that are left in the automaton. The compiler drops what its constants rule out."""
    return {game.automaton.sites[each.site] for each in compiled_steps(game)}


def compiled_steps(game: Game) -> list[Mark | Fail | Tick]:
    automaton = game.automaton
    code = [*automaton.blocks, *(point.offers for point in automaton.points)]
    return [each for body in code for each in walk(body) if isinstance(each, Mark | Fail | Tick)]


def dead_rules(inquiries: Sequence[Inquiry], names_used: Check) -> Check:
    """A rule that fires with any of the numbers of players is alive."""
    game = inquiries[0].game
    fired = {each.game.automaton.sites[site] for each in inquiries for site in each.marked}
    possible = {
        site for each in inquiries if not each.whole for site in compiled_sites(each.game) - _dead(each)
    }
    rules = {site: None for each in inquiries for site in each.game.automaton.sites if site.kind in _WORDS}
    # `can` tests conditions without marking them, so those may be at work unseen.
    tested = tuple(
        f"actions.{tree.parts[0].text}.require." for tree in game.rules.walk() if tree.kind == "can"
    )
    silent = [site for site in rules if site not in fired and not site.rule.startswith(tested)]
    reported = {finding.rule for finding in names_used.findings} | {
        f"phases.{name.text}" for name in static.stranded(game)
    }
    covering = reported | {site.rule for site in silent if site.kind in ("phase", "action")}
    nested = _under(game, {site.place for site in silent if site.kind == "branch"})
    counts = tuple(each.game.players for each in inquiries)
    only = "" if len(counts) == len(game.player_counts) else f" with {for_players(counts, 'or')}"
    findings = []
    for site in sorted(silent, key=lambda site: (site.place.file, site.place.line)):
        if (
            site.rule in reported
            or site.place in nested
            or any(site.rule.startswith(f"{r}.") for r in covering)
        ):
            continue
        unsure = site in possible
        message = _WORDS[site.kind][unsure].format(site.rule.rpartition(".")[2]) + only + "."
        refusing = sorted(
            (
                (f"`{each.rule.rpartition('.')[2]}` refuses it", each.place)
                for each in fired
                if each.kind == "condition" and each.rule.startswith(f"{site.rule}.")
            ),
            key=lambda pair: pair[1].line,
        )
        fix = "It may still happen: `ribbit reach` can look further." if unsure else ""
        found = Diagnostic("not-seen" if unsure else "dead-rule", message, site.place, fix, tuple(refusing))
        findings.append(Finding(found, site.rule, fault=False, players=counts))
    dead = sum(finding.diagnostic.code == "dead-rule" for finding in findings)
    parts = [f"{counted(dead, 'rule')} cannot fire"] * bool(dead)
    parts += [f"{counted(len(findings) - dead, 'rule')} not seen to fire"] * (len(findings) > dead)
    summary = "; ".join(parts) or "each phase, action, condition and branch in use was seen to fire"
    if not dead:
        verdict: tuple[Verdict, Method] = ("unknown", "sampling") if findings else ("proved", "game")
    elif any(_dead(each) & set(silent) for each in inquiries if not each.whole):
        verdict = "refuted", "induction"
    else:
        verdict = "refuted", "complete-search" if any(each.whole for each in inquiries) else "static"
    return Check("no-dead-rules", verdict[0], summary, tuple(findings), method=verdict[1])


def _dead(inquiry: Inquiry) -> set[Site]:
    """Those that induction has shown never to fire. A breakdown hides what lies behind it."""
    sites, ruled_out = inquiry.game.automaton.sites, inquiry.proof.ruled_out.copy()
    marks = {each.site for each in compiled_steps(inquiry.game) if isinstance(each, Mark)}
    alive = {sites[site] for site in marks if ("mark", site) not in ruled_out}
    return set() if inquiry.all_of("fault") else {sites[site] for site in marks} - alive


def _under(game: Game, branches: set[Place]) -> set[Place]:
    """The places within these branches: one dead branch is one finding."""
    found: set[Place] = set()
    for tree in game.rules.walk():
        if tree.kind.endswith("_step") and tree.place in branches:
            body = tree.parts[1 if tree.kind == "if_step" else -1]
            found |= {each.place for each in body.walk()}
    return found
