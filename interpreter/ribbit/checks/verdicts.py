"""From what the searches found for each number of players, to one verdict for each check."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from ribbit.automaton.machine import Rest
from ribbit.automaton.statements import Mark
from ribbit.checks import explaining
from ribbit.checks.dead_rules import compiled_sites, compiled_steps
from ribbit.checks.inquiry import ALL_PAIRS, SCORE, Inquiry
from ribbit.checks.proving import unproved_note
from ribbit.checks.reading.cut_short import cut_short
from ribbit.checks.results import Check, Finding, Method, merged
from ribbit.checks.searching.nearness import is_never_true
from ribbit.checks.secrets import disclosures
from ribbit.errors import Diagnostic, RuleFault
from ribbit.phrases import counted, for_players
from ribbit.proofs.problem import LOOP, TRAP, Case
from ribbit.syntax.rules import Ending, Rule, Sentence

_ENDLESS, _UNCLEAR, _LIMIT = ("endless",), ("clash", "winner"), "too-large"
_STOPS = (
    "no-dead-end",
    "no-endless-loop",
    "no-breakdown",
    "clear-winner",
)  # the ways not to get to an ending
_WEAKEST_FIRST: tuple[Method, ...] = ("ranking", "induction", "complete-search", "static")


def hazards(inquiry: Inquiry) -> dict[str, list[Case]]:
    """For each safety check, all that must never come about."""
    automaton = inquiry.game.automaton
    asking = [(index, point) for index, point in enumerate(automaton.points) if point.rest is not Rest.OVER]
    found: dict[str, list[Case]] = {name: [] for name in _STOPS}
    found["no-dead-end"] = [
        Case("dead-end", index) for index, point in asking if point.rest is not Rest.CHANCE
    ]
    for site in sorted({each.site for each in compiled_steps(inquiry.game) if not isinstance(each, Mark)}):
        found[_check_of(automaton.sites[site].kind)].append(Case("fault", site))
    found["no-breakdown"] += [
        Case("fault", point.site) for _, point in asking if point.offers
    ]  # too many moves
    found["no-breakdown"] += [inquiry.case(SCORE, failed=True)] if SCORE in inquiry.watches else []
    for name, watch in inquiry.watches.items():
        if not watch.wanted:
            found[str(name)] = [inquiry.case(name), inquiry.case(name, failed=True)]
    return found


def _check_of(kind: str) -> str:
    return "no-endless-loop" if kind in _ENDLESS else "clear-winner" if kind in _UNCLEAR else "no-breakdown"


def leaks_of(inquiry: Inquiry) -> list[Case]:
    return [Case("leak", seat_index) for seat_index in range(inquiry.game.players)]


class Assessor:
    def __init__(self, inquiries: Sequence[Inquiry], usual: bool) -> None:
        """`usual` says that they cover the game as it is written: all its players, and no option changed."""
        self.inquiries, self.usual = inquiries, usual
        self.rules = inquiries[0].game.rules
        self.hazards = {each: hazards(each) | {"secrets-kept": leaks_of(each)} for each in inquiries}

    def checks(self) -> Iterator[Check]:
        dead_ends = self._always(
            "no-dead-end",
            "someone can always move",
            lambda each: [explaining.dead_end(each.game, walk) for _, walk in each.all_of("dead-end")],
        )
        stops = merged(finding for each in self.inquiries for finding in _breakdowns(each))
        faults = tuple(each for each in stops if each.diagnostic.code != _LIMIT)
        can_finish = self._can_finish(dead_ends.findings if dead_ends.verdict == "refuted" else (), faults)
        yield from (dead_ends, can_finish, self._always_ends(can_finish))
        for name, claim in (
            ("no-endless-loop", "automatic steps always stop"),
            ("no-breakdown", "every step can be carried out"),
            ("clear-winner", "no ending leaves the winner in doubt"),
        ):
            check = self._verdict(
                name, claim, tuple(it for it in faults if _check_of(it.diagnostic.code) == name)
            )
            # To come up against one of Ribbit's own limits says nothing against the rules.
            limits = [replace(it, fault=False) for it in stops if it not in faults and name == "no-breakdown"]
            ties = merged(tie for each in self.inquiries for tie in _ties(each) if name == "clear-winner")
            yield replace(check, findings=(*check.findings, *limits, *ties))
        for index, ending in enumerate(self.rules.endings.values()):
            yield self._sometimes(ending, "ending", [Case("ending", index)] * len(self.inquiries))
        for goal in self.rules.goals.values():
            yield self._sometimes(goal, "goal", [each.case(goal.path) for each in self.inquiries])
        yield from map(self._invariant, self.rules.invariants.values())
        yield self._secrets()

    def proof(self, inquiry: Inquiry, name: str) -> Method | None:
        """How a check is proved for one number of players, given that nothing was found against it."""
        hazards = self.hazards[inquiry]
        if name == "secrets-kept" and inquiry.secrets_kept:
            return "complete-search" if inquiry.hides_something else "static"
        if inquiry.whole and name != "secrets-kept":
            return "complete-search"
        if name in ("can-finish", "always-ends"):
            cases = [LOOP, *(case for stop in _STOPS for case in hazards[stop])]
            return "ranking" if inquiry.rules_out(cases) else None
        if not hazards[name]:
            return "static"
        return "induction" if inquiry.rules_out(hazards[name]) else None

    def _always(self, name: str, claim: str, find: Callable[[Inquiry], list[Finding]]) -> Check:
        return self._verdict(name, claim, merged(found for each in self.inquiries for found in find(each)))

    def _verdict(self, name: str, claim: str, findings: tuple[Finding, ...], tried: str = "") -> Check:
        if findings:
            counts = sorted({count for finding in findings for count in finding.players})
            faults = sum(finding.fault for finding in findings)
            found = counted(faults, "fault") if faults else counted(len(findings), "note")
            summary = f"{found}, with {for_players(counts)}"
            return Check(name, "refuted", summary, findings, findings[0].record, "game")
        methods = {each: self.proof(each, name) for each in self.inquiries}
        proved = [each.game.players for each, method in methods.items() if method]
        if len(proved) == len(self.inquiries):
            return Check(name, "proved", claim, method=_weakest(methods.values()))
        open_ = [each for each, method in methods.items() if not method]
        rest = [each.effort for each in open_]
        if tried:
            summary = f"no fault in {tried}"
        elif any(effort.complete for effort in rest):
            limit = all(
                each.game.automaton.sites[at].kind == _LIMIT
                for each in open_
                for at, _ in each.all_of("fault")
            )
            summary = f"{'one of the limits' if limit else 'a breakdown'} hides part of the game"
        else:
            states, games = sum(each.states for each in rest), sum(each.games for each in rest)
            summary = f"no fault in {counted(states, 'position')} and {counted(games, 'game')}"
        summary = f"proved for {for_players(proved)}; else {summary}" if proved else summary
        doubts = tuple(itertools.islice((note for each in open_ for note in self._doubts(each, name)), 1))
        cases = {
            case for each in open_ for case in self.hazards[each].get(name, ()) if case in each.proof.asked
        }
        if cases and not doubts and not any(each.all_of("fault") for each in open_):
            summary += "; the proof did not finish"
        return Check(name, "unknown", summary, doubts, method="sampling")

    def _doubts(self, inquiry: Inquiry, name: str) -> Iterator[Finding]:
        places = {rule.path: rule.tree.place for rule in self.rules.invariants.values()}
        places |= {SCORE: self.rules.score.place} if self.rules.score else {}
        for case in self.hazards[inquiry].get(name, ()) if not inquiry.all_of("fault") else ():
            if case in inquiry.proof.doubts and case not in inquiry.proof.ruled_out:
                path = name if name in places else SCORE
                watched = (path, places[path]) if case.kind in ("watch", "failed-watch") else None
                yield unproved_note(inquiry.proof, inquiry.proof.doubts[case], watched)

    def _can_finish(self, dead_ends: tuple[Finding, ...], faults: tuple[Finding, ...]) -> Check:
        check = self._always(
            "can-finish",
            "an ending can always still be reached",
            lambda each: [explaining.trap(each.game, each.found[TRAP])] if TRAP in each.found else [],
        )
        stops = dead_ends or tuple(each for each in faults if each.rule != SCORE)
        if check.verdict == "refuted" or not stops:
            return check
        why = f"a game can stop in a {'dead end' if dead_ends else 'breakdown'}"
        return Check(check.name, "refuted", why, stops, stops[0].record, "game")

    def _always_ends(self, can_finish: Check) -> Check:
        looping = [each for each in self.inquiries if LOOP in each.found]
        if not looping:
            check = self._verdict("always-ends", "no position can come twice", ())
            if can_finish.verdict != "refuted":
                return check
            return replace(can_finish, name=check.name)
        first = looping[0]
        loop = replace(
            explaining.loop(first.game, first.found[LOOP]), players=tuple(e.game.players for e in looping)
        )
        can_leave = can_finish.verdict == "proved"
        summary = "play can go round in a loop" + ", but can always leave it" * can_leave
        return Check("always-ends", "refuted", summary, (loop,), loop.record, "game")

    def _sometimes(self, rule: Rule, noun: str, cases: Sequence[Case]) -> Check:
        """An ending or a goal: it is enough that it can happen with some number of players."""
        pairs = list(zip(self.inquiries, cases, strict=True))
        seen = [(each, each.found[case]) for each, case in pairs if case in each.found]
        never = [each.game.players for each, case in pairs if case not in each.found and _never(each, case)]
        if seen:
            each, walk = seen[0]
            summary = f"reached in {counted(walk.length, 'move')}"
            summary += f" with {for_players([each.game.players])}" * (len(pairs) > 1)
            summary += f"; cannot be with {for_players(never, 'or')}" if never else ""
            record = walk.record(each.game)
            notes = tuple(cut_short(rule, record)) if isinstance(rule, Ending) else ()
            return Check(rule.path, "proved", summary, notes, record, "game")
        if len(never) < len(pairs):
            found = self._not_seen(rule, noun)
            finding = Finding(found, rule.path, False, tuple(each.game.players for each in self.inquiries))
            return Check(rule.path, "unknown", "not seen", (finding,), method="sampling")
        where = "" if self.usual else " with these players and options, from this start"
        fix = "Change its condition or the rules that lead to it, or take it out." if self.usual else ""
        message = f"The {noun} `{rule.name}` can never be reached{where}."
        finding = Finding(
            Diagnostic(f"unreachable-{noun}", message, rule.place, fix), rule.path, self.usual, tuple(never)
        )
        method = _weakest(_never(each, case) for each, case in pairs)
        return Check(rule.path, "refuted", "cannot be reached", (finding,), method=method)

    def _not_seen(self, rule: Rule, noun: str) -> Diagnostic:
        message = f"The {noun} `{rule.name}` was not seen to be reached."
        fix = "It may still be: `ribbit reach` can look further."
        if not any(each.effort.games or each.effort.complete for each in self.inquiries):
            message += " The time ran out before any game was sampled."
            fix = "Give it a longer `--timeout`."
        for example in self.rules.examples.values() if isinstance(rule, Ending) else ():
            if example.ending and example.ending.text == rule.name and (example.given or example.at):
                message += f" The example `{example.name}` names it, but does not play from the start."
                break
        return Diagnostic("not-seen", message, rule.place, fix)

    def _invariant(self, rule: Sentence) -> Check:
        def find(each: Inquiry) -> Iterator[Finding]:
            if walk := each.found.get(each.case(rule.path)):
                yield explaining.broken_invariant(each.game, rule, walk)
            if walk := each.found.get(each.case(rule.path, failed=True)):
                yield explaining.failed_routine(each.game, each.watches[rule.path].routine, rule.path, walk)

        return self._always(rule.path, "holds in every position", lambda each: list(find(each)))

    def _secrets(self) -> Check:
        leaks = merged(leak for each in self.inquiries for leak in each.leaks)
        pairs = sum(each.sampled_pairs for each in self.inquiries)
        unproved = [each for each in self.inquiries if not each.secrets_kept]
        if pairs or any(each.saw_a_secret for each in unproved):
            tried = f"{counted(pairs, 'pair')} of games"
            if all(each.whole for each in unproved):
                tried += f"; comparing them all needs at most {ALL_PAIRS:,} transitions, from the start"
        else:
            tried = "the positions seen: no secret outlasted the move that made it"
            if not any(each.effort.complete for each in unproved):
                tried += ", which a complete search could prove"
        claim = "no seat's moves or turns depend on a secret" if unproved else self.inquiries[0].secrets_kept
        check = self._verdict("secrets-kept", claim, leaks, tried)
        told = merged(note for each in self.inquiries for note in disclosures.notes(each.game))
        but = f"; but see {counted(len(told), 'note')}" if told and not leaks else ""
        return replace(check, summary=check.summary + but, findings=(*check.findings, *told))


def _breakdowns(inquiry: Inquiry) -> Iterator[Finding]:
    for site, walk in inquiry.all_of("fault"):
        yield explaining.breakdown(inquiry.game, site, walk)
    if SCORE in inquiry.watches and (failed := inquiry.found.get(inquiry.case(SCORE, failed=True))):
        yield explaining.failed_routine(inquiry.game, inquiry.watches[SCORE].routine, SCORE, failed)


def _ties(inquiry: Inquiry) -> Iterator[Finding]:
    game = inquiry.game
    for name, (ending, flag, note) in inquiry.ties.items():
        if walk := inquiry.found.get(inquiry.case(name)):
            # The watch saw only what the state happened to hold, so ask in a game that keeps all it needs.
            record, asked = walk.record(game), game.asking([flag])
            with contextlib.suppress(RuleFault):
                if replace(record, game=asked).replay().answer(asked.questions[0]):
                    yield Finding(note, ending.path, False, (game.players,), record)


def _weakest(methods: Iterable[Method | None]) -> Method:
    used = set(methods)
    return next(method for method in _WEAKEST_FIRST if method in used)


def _never(inquiry: Inquiry, case: Case) -> Method | None:
    """It was not found. How has that been shown to be no accident, if it has?"""
    automaton = inquiry.game.automaton
    if inquiry.whole:
        return "complete-search"
    if case.kind == "ending":
        point = next(
            each for each in automaton.points if each.rest is Rest.OVER and each.ending == case.which
        )
        plain = automaton.sites[point.site] not in compiled_sites(inquiry.game)
    else:
        plain = is_never_true(list(inquiry.watches.values())[case.which].routine)
    return "static" if plain else "induction" if inquiry.rules_out([case]) else None
