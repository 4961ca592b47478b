"""The parts of a rules page that say how a game is played: each rule in its own words, and then exactly."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ribbit.authoring.markdown import block, bullets, code, in_blocks, in_line, names
from ribbit.source.nodes import Scalar
from ribbit.syntax.rules import Action, Ending, Flow, Phase, Rules, Sentence
from ribbit.syntax.tree import Tree


def in_order(flow: Flow) -> str:
    """Such as: `deal`, then over and over (`bid`, then `score`)."""
    parts = []
    for item in flow:
        if isinstance(item, Scalar):
            parts.append(code(item.text))
        else:
            often = f"{code(item.times.text)} times" if item.times else "over and over"
            parts.append(f"{often} ({in_order(item.flow)}){_if(item.until, ' until {}')}")
    return ", then ".join(parts)


def phase(rule: Phase) -> Iterator[str]:
    yield f"### Phase {code(rule.name)}"
    yield from in_blocks(rule.text, rule.ruling)
    order = ", then by ".join(code(key.tree.text) for key in rule.order)
    yield _sentences(
        _if(rule.when, "It is skipped unless {}."),
        _if(rule.by, "Taken in turn by {}")
        + _if(rule.first, ", starting with {}")
        + f", lowest first by {order}" * bool(order)
        + "." * bool(rule.by),
        _if(rule.next, "After each turn comes that of {}."),
        _if(rule.until, "The turns go on until {}."),
        _if(rule.together, "Taken at once by {}."),
    )
    yield from _steps(rule.do)
    yield _sentences(
        f"Choose {names((name.text for name in rule.actions), 'or')}." if rule.actions else "",
        f"Play {in_order(rule.phases)}." if rule.phases else "",
        _if(rule.while_, "Go on while {}."),
        "Afterwards:" if rule.then else "",
    )
    yield from _steps(rule.then)


def action(rule: Action) -> Iterator[str]:
    yield f"### {code(rule.form)}"
    yield from in_blocks(rule.text, rule.ruling)
    yield bullets(
        [
            *(
                f"{'You may choose' if each.optional > each.if_any else 'Choose'} {code(each.tree.text)}"
                + f"{', if there is any' * each.if_any}."
                for each in rule.choices
            ),
            *(
                f"Condition {code(each.name)}: {code(each.tree.text)}{', if possible' * each.soft}."
                + in_line(each.text, each.ruling)
                for each in rule.conditions
            ),
            *["The other players do not see what you choose."] * (rule.secret and not rule.wholly_secret),
            *["The other players see only that you have moved."] * rule.wholly_secret,
        ]
    )
    yield from _steps(rule.do)


def ending(rule: Ending) -> Iterator[str]:
    yield f"### Ending {code(rule.name)}"
    yield from in_blocks(rule.text, rule.ruling)
    yield bullets(
        [
            f"When: {code(rule.when.text)}."
            if rule.when
            else f"When a step says {code(f'finish with {rule.name}')}.",
            f"Winner: {code(rule.winner.text)}." if rule.winner else "It is a draw.",
            *([f"It comes before {names(name.text for name in rule.beats)}."] if rule.beats else []),
        ]
    )


def terms(rules: Rules) -> Iterator[str]:
    yield claims(rules.define.values())
    for rule in rules.steps.values():
        yield f"### {code(f'do {_signature(rule)}')}"
        yield from in_blocks(rule.text, rule.ruling)
        yield block(rule.tree.source.text)


def claims(rules: Iterable[Sentence]) -> str:
    return bullets(
        f"{code(_signature(rule))}: {code(rule.tree.text)}.{in_line(rule.text, rule.ruling)}"
        for rule in rules
    )


def _signature(rule: Sentence) -> str:
    return f"{rule.name}({', '.join(rule.parameters)})" if rule.parameters else rule.name


def _steps(steps: tuple[Sentence, ...]) -> Iterator[str]:
    if steps:
        yield block("\n".join(step.tree.source.text.strip("\n") for step in steps))
    yield bullets(
        f"Step {code(step.name)}:{in_line(step.text, step.ruling)}"
        for step in steps
        if step.text or step.ruling
    )


def _if(tree: Tree, phrase: str) -> str:
    return phrase.format(code(tree.text)) if tree else ""


def _sentences(*each: str) -> str:
    return " ".join(filter(None, each))
