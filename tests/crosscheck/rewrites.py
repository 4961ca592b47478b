"""Rewrites of a generated spec that must change nothing. Each gives the spec, and how its names now read."""

import random
import re
from dataclasses import replace

import yaml

from crosscheck.components import HUES, OPTIONAL
from crosscheck.specs import as_text, generate

# Names that the language gives a meaning, or that are also keys of the YAML.
KEPT = {"free", "start"}
OWN = re.compile(
    rf"\b(?:{'|'.join({*OPTIONAL, *HUES, 'pot', 'fuel'} - KEPT)}|(?:v|term|chore|act|stage)\d+)\b"
    r"|\byard(?=\d)"  # a second track's spaces are called after it
)


def renamed(seed):
    """The new names sort the other way round."""

    def new_name(old):
        if old == "runners":
            return new_name("runner") + "s"
        return "q" + "".join(f"{122 - ord(letter):02}" for letter in old)

    def rename(text):
        return OWN.sub(lambda old: new_name(old[0]), text)

    spec = generate(seed)
    options = {
        rename(name): [*map(rename, value)] if name == "skies" else rename(value) if name == "wild" else value
        for name, value in spec.options.items()
    }
    return replace(
        spec, text=rename(spec.text), options=options, questions=(*map(rename, spec.questions),)
    ), rename


def with_parts_named(seed):
    return generate(seed, naming=True), str


def reordered(seed):
    """The order of cards, tracks and endings has a meaning, so it stays."""
    spec, shuffler = generate(seed), random.Random(seed)

    def shuffled(table):
        return dict(shuffler.sample(list(table.items()), len(table)))

    rules = shuffled(yaml.load(spec.text, yaml.CSafeLoader))
    for section in (
        "options",
        "seats",
        "zones",
        "pieces",
        "dice",
        "counters",
        "markers",
        "define",
        "steps",
        "actions",
        "phases",
    ):
        if section in rules:
            rules[section] = shuffled(rules[section])
    return replace(spec, text=as_text(rules)), str


def with_unused_definitions(seed):
    """They read what a compiler would like to leave out."""
    spec = generate(seed)
    rules = yaml.load(spec.text, yaml.CSafeLoader)
    unused = {"idle": "phase is breather and ending is nothing", "spare(p)": "p.previous"}
    unused |= {f"last-{name}": name for name in rules.get("dice", ())}
    rules["define"] = unused | rules.get("define", {})
    return replace(spec, text=as_text(rules)), str


REWRITES = [renamed, with_parts_named, reordered, with_unused_definitions]
