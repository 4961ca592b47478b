"""From what the searches found for each number of players, to one verdict for each check."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ribbit.automaton.machine import Rest
from ribbit.checks import disclosures, stories
from ribbit.checks.cut_short import cut_short
from ribbit.checks.dead_rules import compiled_sites
from ribbit.checks.inquiry import ALL_TWINS, SCORE, Inquiry
from ribbit.checks.nearness import is_never_true
from ribbit.checks.results import Check, Finding, merged
from ribbit.checks.scout import LOOP, TRAP, Sight
from ribbit.errors import Diagnostic
from ribbit.phrases import counted, for_players
from ribbit.syntax.rules import Ending, Rule, Sentence

_ENDLESS, _UNCLEAR = ("endless",), ("clash", "winner")


class Judge:
    def __init__(self, inquiries: Sequence[Inquiry], usual: bool) -> None:
        """`usual` says that they cover the game as it is written: all its players, and no option changed."""
        self.inquiries, self.usual = inquiries, usual
        self.rules = inquiries[0].game.rules

    def checks(self) -> Iterator[Check]:
        dead_ends = self._always(
            "no-dead-end",
            "someone can always move",
            lambda each: [stories.dead_end(each.game, way) for _, way in each.all_of("dead-end")],
        )
        faults = merged(finding for each in self.inquiries for finding in _breakdowns(each))
        can_finish = self._can_finish(dead_ends.findings, faults)
        yield from (dead_ends, can_finish, self._always_ends(can_finish))
        yield self._of_kinds("no-endless-loop", "automatic steps always stop", faults, _ENDLESS)
        others = tuple(each for each in faults if each.diagnostic.code not in (*_ENDLESS, *_UNCLEAR))
        yield self._verdict("no-breakdown", "every step can be carried out", others)
        yield self._of_kinds("clear-winner", "no ending leaves the winner in doubt", faults, _UNCLEAR)
        for index, ending in enumerate(self.rules.endings.values()):
            yield self._sometimes(ending, "ending", [Sight("ending", index)] * len(self.inquiries))
        for goal in self.rules.goals.values():
            yield self._sometimes(goal, "goal", [each.sight(goal.path) for each in self.inquiries])
        yield from map(self._invariant, self.rules.invariants.values())
        yield self._secrets()

    def _always(self, name: str, claim: str, find: Callable[[Inquiry], list[Finding]]) -> Check:
        return self._verdict(name, claim, merged(found for each in self.inquiries for found in find(each)))

    def _verdict(
        self,
        name: str,
        claim: str,
        findings: tuple[Finding, ...],
        proves: Callable[[Inquiry], object] = lambda each: each.whole,
        tried: str = "",
    ) -> Check:
        if findings:
            counts = sorted({count for finding in findings for count in finding.players})
            faults = sum(finding.fault for finding in findings)
            found = counted(faults, "fault") if faults else counted(len(findings), "note")
            summary = f"{found}, with {for_players(counts)}"
            return Check(name, "refuted", summary, findings, findings[0].record)
        proved = [each.game.players for each in self.inquiries if proves(each)]
        if len(proved) == len(self.inquiries):
            return Check(name, "proved", claim)
        rest = [each.effort for each in self.inquiries if not proves(each)]
        if tried:
            summary = f"no fault in {tried}"
        elif any(effort.complete for effort in rest):
            summary = "a breakdown hides part of the game"
        else:
            states, games = sum(each.states for each in rest), sum(each.games for each in rest)
            summary = f"no fault in {counted(states, 'position')} and {counted(games, 'game')}"
        return Check(
            name, "unknown", f"proved for {for_players(proved)}; else {summary}" if proved else summary
        )

    def _of_kinds(self, name: str, claim: str, faults: tuple[Finding, ...], kinds: tuple[str, ...]) -> Check:
        def proves(each: Inquiry) -> bool:
            return each.whole or not any(site.kind in kinds for site in compiled_sites(each.game))

        return self._verdict(
            name, claim, tuple(each for each in faults if each.diagnostic.code in kinds), proves
        )

    def _can_finish(self, dead_ends: tuple[Finding, ...], faults: tuple[Finding, ...]) -> Check:
        check = self._always(
            "can-finish",
            "an ending can always still be reached",
            lambda each: [stories.trap(each.game, each.found[TRAP])] if TRAP in each.found else [],
        )
        stops = dead_ends or tuple(each for each in faults if each.rule != SCORE)
        if check.findings or not stops:
            return check
        why = f"a game can stop in a {'dead end' if dead_ends else 'breakdown'}"
        return Check(check.name, "refuted", why, stops, stops[0].record)

    def _always_ends(self, can_finish: Check) -> Check:
        looping = [each for each in self.inquiries if LOOP in each.found]
        if not looping:
            check = self._verdict("always-ends", "no position can come twice", ())
            if can_finish.verdict != "refuted":
                return check
            return replace(can_finish, name=check.name)
        first = looping[0]
        loop = replace(
            stories.loop(first.game, first.found[LOOP]), players=tuple(e.game.players for e in looping)
        )
        can_leave = can_finish.verdict == "proved"
        summary = "play can go round in a loop" + ", but can always leave it" * can_leave
        return Check("always-ends", "refuted", summary, (loop,), loop.record)

    def _sometimes(self, rule: Rule, noun: str, sights: Sequence[Sight]) -> Check:
        """An ending or a goal: it is enough that it can happen with some number of players."""
        pairs = list(zip(self.inquiries, sights, strict=True))
        seen = [(each, each.found[sight]) for each, sight in pairs if sight in each.found]
        never = [
            each.game.players for each, sight in pairs if sight not in each.found and _never(each, sight)
        ]
        if seen:
            each, way = seen[0]
            summary = f"reached in {counted(way.length, 'move')}"
            summary += f" with {for_players([each.game.players])}" * (len(pairs) > 1)
            summary += f"; cannot be with {for_players(never, 'or')}" if never else ""
            record = way.record(each.game)
            notes = tuple(cut_short(rule, record)) if isinstance(rule, Ending) else ()
            return Check(rule.path, "proved", summary, notes, record)
        if len(never) < len(pairs):
            message = f"The {noun} `{rule.name}` was not seen to be reached."
            found = Diagnostic(
                "not-seen", message, rule.place, "It may still be: `ribbit reach` can look further."
            )
            finding = Finding(found, rule.path, False, tuple(each.game.players for each in self.inquiries))
            return Check(rule.path, "unknown", "not seen", (finding,))
        where = "" if self.usual else " with these players and options, from this start"
        fix = "Change its condition or the rules that lead to it, or take it out." if self.usual else ""
        message = f"The {noun} `{rule.name}` can never be reached{where}."
        finding = Finding(
            Diagnostic(f"unreachable-{noun}", message, rule.place, fix), rule.path, self.usual, tuple(never)
        )
        return Check(rule.path, "refuted", "cannot be reached", (finding,))

    def _invariant(self, rule: Sentence) -> Check:
        def find(each: Inquiry) -> Iterator[Finding]:
            if way := each.found.get(each.sight(rule.path)):
                yield stories.broken_invariant(each.game, rule, way)
            if way := each.found.get(each.sight(rule.path, failed=True)):
                yield stories.failed_routine(each.game, each.watches[rule.path].routine, rule.path, way)

        return self._always(rule.path, "holds in every position", lambda each: list(find(each)))

    def _secrets(self) -> Check:
        leaks = merged(leak for each in self.inquiries for leak in each.leaks)
        pairs = sum(each.twins for each in self.inquiries)
        unproved = [each for each in self.inquiries if not each.secrets_kept]
        if pairs or any(each.saw_a_secret for each in unproved):
            tried = f"{counted(pairs, 'pair')} of games"
            if all(each.whole for each in unproved):
                tried += f"; a proof needs a game of at most {ALL_TWINS:,} transitions, from its start"
        else:
            tried = "the positions seen: no secret outlasted the move that made it"
            if not any(each.effort.complete for each in unproved):
                tried += ", which a complete search could prove"
        claim = self.inquiries[0].secrets_kept
        check = self._verdict("secrets-kept", claim, leaks, lambda each: each.secrets_kept, tried)
        told = merged(note for each in self.inquiries for note in disclosures.notes(each.game))
        but = f"; but see {counted(len(told), 'note')}" if told and not leaks else ""
        return replace(check, summary=check.summary + but, findings=(*check.findings, *told))


def _breakdowns(inquiry: Inquiry) -> Iterator[Finding]:
    for site, way in inquiry.all_of("fault"):
        yield stories.breakdown(inquiry.game, site, way)
    if SCORE in inquiry.watches and (failed := inquiry.found.get(inquiry.sight(SCORE, failed=True))):
        yield stories.failed_routine(inquiry.game, inquiry.watches[SCORE].routine, SCORE, failed)


def _never(inquiry: Inquiry, sight: Sight) -> bool:
    """It was not found. Has that been shown to be no accident?"""
    automaton = inquiry.game.automaton
    if inquiry.whole:
        return True
    if sight.kind == "ending":
        point = next(
            each for each in automaton.points if each.rest is Rest.OVER and each.ending == sight.which
        )
        return automaton.sites[point.site] not in compiled_sites(inquiry.game)
    return is_never_true(list(inquiry.watches.values())[sight.which].routine)
