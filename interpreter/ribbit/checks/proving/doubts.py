"""Says in the game's words what a proof could not rule out, and what invariant would help."""

from __future__ import annotations

from ribbit.automaton.machine import Rest
from ribbit.checks.proving.provers import Proof
from ribbit.checks.results import Finding
from ribbit.errors import Diagnostic, Place
from ribbit.phrases import for_players
from ribbit.proofs.problem import Doubt
from ribbit.seats import seat_at

_MOST_CONDITIONS = 6


def unproved_note(proof: Proof, doubt: Doubt, invariant: tuple[str, Place] | None = None) -> Finding:
    """`invariant` is the path and place of the one that is in doubt, if one is."""
    game, automaton, case = proof.game, proof.automaton, doubt.case
    if invariant:
        (rule, place), feared = invariant, f"`{invariant[0]}` fails"
    elif case.kind == "fault":
        site = automaton.sites[case.which]
        rule, place = site.rule, site.place
        why = site.message.replace("{}", "...").rstrip(".") or "there are too many moves"
        feared = f"this rule breaks down ({why[0].lower()}{why[1:]})"
    else:
        point = automaton.points[case.which if case.kind == "dead-end" else max(doubt.point, 0)]
        rule, place = automaton.sites[point.site].rule, automaton.sites[point.site].place
        stuck = "play stops with no ending" if point.rest is Rest.STUCK else "a player has no move"
        feared = f"seat {seat_at(case.which)} learns a secret here" if case.kind == "leak" else stuck
    message, fix = f"With {for_players([game.players])}, Ribbit could not rule out that {feared}", ""
    conditions = [text for slot, value in doubt.position if (text := _condition(proof, slot, value))]
    if doubt.too_large:
        message += ": the rules are too large or too hard for the solver"
    elif conditions:
        phase = automaton.points[doubt.point].phase if doubt.point >= 0 else -1
        whole = len(conditions) <= _MOST_CONDITIONS
        stated = [f"phase is {automaton.phases[phase]}"] * (phase >= 0) + conditions[:_MOST_CONDITIONS]
        message += (
            f", from a position where `{' and '.join(stated)}`{'' if whole else ', among other things'}"
        )
        if doubt.unseen and whole:
            fix = f"If that cannot be, add an invariant that says why, or try `not ({' and '.join(stated)})`."
        else:
            fix = "An invariant that ties these values to the rest of the position would help."
    found = Diagnostic("unproved", f"{message}. It found no game that does so.", place, fix)
    return Finding(found, rule, fault=False, players=(game.players,))


def _condition(proof: Proof, index: int, value: int) -> str:
    slot = proof.automaton.slots[index] if index < len(proof.automaton.slots) else None
    if not (slot and slot.name):
        return ""
    if slot.is_set:
        return f"count({slot.name}) == {value.bit_count()}" if value else f"{slot.name} is empty"
    if slot.kind == "number":
        return f"{slot.name} == {value}"
    if slot.kind == "flag":
        return slot.name if value else f"not {slot.name}"
    if slot.kind == "player" and value >= 0:
        return f"{slot.name} is player({value + 1})"
    if value < 0 or slot.kind == "word":
        return f"{slot.name} is {proof.game.name_of(slot.kind, value)}"
    return f"{slot.name} is not nothing"
