"""Completion and help for an editor, from the schema and the typed rules. The text may be half written."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from ribbit.authoring.outline import outline
from ribbit.authoring.phrasebook import BUILT_IN, EXPRESSIONS, STEPS
from ribbit.source import nodes, paths
from ribbit.source.schema import Shape, bare, shape_of
from ribbit.syntax import fields
from ribbit.typed.components import Family, Thing, Value
from ribbit.typed.rules import Ruleset

_VERBS = ("add", "replace", "amend")
_ENTRY = re.compile(r"( *(?:- +)*)(?:([^\s:#{\[\"'][^:#]*?) *:(?: +|$))?(.*)")
_WORD = re.compile(r"[\w-]*")
_LOOKS_BACK = 300  # characters of a line that can bear on a word
_MOST = 400  # suggestions
_SECTIONS = {"define": "term", "dice": "die", "cards": "kind of card", "words": "list of words"}
# Keys whose value names a rule of some section.
_NAMING = {"at": "phases", "flow": "phases", "repeat": "phases", "beats": "endings", "ending": "endings"}
_NAMING |= {"track": "tracks", "start": "zones", "retire": "examples", "options": "options", "set": "options"}
_AFTER = {"do": "steps", "with": "endings", "can": "actions", "roll": "dice"}
_OF_ANY = {
    "player": {"number": "the seat's number", "next": "the next player", "previous": "the player before"},
    "space": {"number": "its number", "next": "the next space", "previous": "the space before"},
    "piece": {"space": "where it stands", "owner": "whose it is", "distance": "how far it is, with laps"},
    "card": {"owner": "whose it is"},
}


@dataclass(frozen=True)
class Hint:
    word: str
    kind: str  # a word or two, such as zone or step
    help: str = ""
    insert: str = ""  # if that is more than the word
    of: str = ""  # what it stands for, if that has attributes: player, card, space or piece


@dataclass(frozen=True)
class Vocabulary:
    """What one game's sentences and variants can name."""

    names: tuple[Hint, ...] = ()
    attributes: Mapping[str, tuple[Hint, ...]] = field(default_factory=dict)  # by what has them
    rules: Mapping[str, tuple[Hint, ...]] = field(default_factory=dict)  # by section
    paths: tuple[Hint, ...] = ()  # of the game that a variant changes


def vocabulary_of(ruleset: Ruleset, base: nodes.Mapping | None) -> Vocabulary:
    """The rules may have errors in them."""
    root, components = ruleset.written.root, ruleset.components
    about = {rule.path: rule.text or rule.source for top in outline(root) for rule in top.walk()}
    rules = {
        section: tuple(
            Hint(
                bare(key.text),
                _kind(section),
                about.get(f"{section}.{bare(key.text)}") or fields.text(node, "text"),
            )
            for key, node in nodes.pairs_of(root, section)
        )
        for section in root.entries
    }
    owned: dict[str, Family] = {**components.zones, **components.pieces, **components.variables}
    names, attributes = (
        [],
        {of: [Hint(n, "attribute", h) for n, h in each.items()] for of, each in _OF_ANY.items()},
    )
    for name, declared in ruleset.names.items():
        of = "piece" if name in components.pieces else declared.value.type.kind if declared.value else ""
        help_ = next((each.help for each in rules.get(declared.section, ()) if each.word == name), "")
        names.append(Hint(name, _kind(declared.section), help_, of=of))
        if declared.section == "define" or (name in owned and owned[name].owned):
            attributes["player"].append(names[-1])
    for (of, name), each in components.attributes.items():
        values = list(dict.fromkeys(word for value in each.values for word in _words(value)))
        if name not in _OF_ANY[of]:
            listed = ", ".join(values[:12]) + ", ..." * (len(values) > 12)
            attributes[of].append(Hint(name, "attribute", listed, of=each.kind))
    attributes["player"].sort(key=lambda hint: (hint.kind == "term", hint.kind == "attribute"))
    for kind in ("word", "card", "space"):
        things = dict.fromkeys(thing.name for thing in components.things.get(kind, ()))
        names += (
            Hint(name, kind, of=kind) for name in things if name in ruleset.labels and not name.isdecimal()
        )
    found: list[Hint] = []
    if base:
        about = {rule.path: rule.text or rule.source for top in outline(base) for rule in top.walk()}
        every = (".".join(path) for path in paths.all_paths(base, shape_of("game")) if path[0] != "examples")
        found = [Hint(path, "rule", about.get(path, "")) for path in every]
    return Vocabulary(tuple(names), {of: tuple(each) for of, each in attributes.items()}, rules, tuple(found))


def _words(value: Value) -> list[str]:
    if isinstance(value, Thing | int):
        return [str(value).lower() if isinstance(value, bool) else str(value)]
    return [word for each in value or () for word in _words(each)]


def _kind(section: str) -> str:
    return _SECTIONS.get(section, section.removesuffix("s"))


def complete(before: str, vocabulary: Vocabulary, asked: bool = True) -> tuple[int, list[Hint]]:
    """What may follow a text, and how many of its last characters each would replace.

    Unless `asked`, a word that may be whole, such as a rule's own `card` or `p`, is left alone.
    """
    typed, hints = _candidates(before, vocabulary)
    fitting = {hint.insert or hint.word: hint for hint in hints if typed.casefold() in hint.word.casefold()}
    if not asked:
        whole = any(hint.word.split()[0] == typed for hint in fitting.values())
        if whole or (len(typed) == 1 and not before.endswith(f".{typed}")):
            return len(typed), []
        begun = f".{typed.casefold()}"
        fitting = {key: hint for key, hint in fitting.items() if begun in f".{hint.word.casefold()}"}
    return len(typed), sorted(fitting.values(), key=lambda hint: not hint.word.startswith(typed))[:_MOST]


def explain(before: str, after: str, vocabulary: Vocabulary) -> Hint | None:
    """The word that lies where `before` ends and `after` begins."""
    rest = _WORD.match(after)
    typed, hints = _candidates(before + (rest[0] if rest else ""), vocabulary)
    return next((hint for hint in hints if typed and hint.word.split()[0] == typed), None)


def _candidates(before: str, vocabulary: Vocabulary) -> tuple[str, Iterable[Hint]]:
    above, _, line = before.rpartition("\n")
    if re.search(r"(^|\s)#", line) or len(line) > 20 * _LOOKS_BACK:
        return "", ()
    is_variant = re.search(r"^(variant|of):", above, re.MULTILINE) is not None
    kind = "variant" if is_variant else "part" if re.search("^part:", above, re.MULTILINE) else "game"
    entry = _ENTRY.fullmatch(line)
    assert entry
    keys, in_text = _keys_above(above.split("\n"), len(entry[1]) if "-" in entry[1] else len(entry[1]) - 1)
    value, at_key = line.strip() if in_text else entry[3], not in_text and not entry[2]
    if not in_text:
        keys += [entry[2]] if entry[2] else []
        keys, value, at_key = _within_brackets(keys, value, at_key and "-" not in entry[1])
    typed = _last_word(line)
    if is_variant and ((at_key and len(keys) == 1 and keys[0] in _VERBS) or keys == ["remove"]):
        return _paths(value, vocabulary)
    shape = _shape_at(kind, keys)
    if at_key and shape.fields:
        keyed = shape.fields
        return typed, (Hint(key, "key", shape.about.get(key, ""), f"{key}: ") for key in keyed)
    last = paths.split(keys[-1])[0][-1] if keys else ""
    shape = shape.items if shape.items and not shape.holds else shape
    if shape.words:
        return typed, (Hint(word, "value") for word in shape.words)
    if shape.holds in ("expression", "steps", "choice") and not (at_key and shape.values):
        return typed, _in_sentence(value[-_LOOKS_BACK:] + " " * line.endswith(" "), shape.holds, vocabulary)
    if shape.holds == "text":
        braced = re.search(r"\{([^{}]*)$", value) if last == "else" else None
        return typed, _in_sentence(braced[1], "expression", vocabulary) if braced else ()
    return typed, vocabulary.rules.get(_NAMING.get(last, last), ()) if len(
        keys
    ) > 1 or last in _NAMING else ()


def _last_word(text: str) -> str:
    found = _WORD.match(text[: -_LOOKS_BACK - 1 : -1])
    return found[0][::-1].lstrip("-") if found else ""


def _keys_above(lines: list[str], indent: int) -> tuple[list[str], bool]:
    """The keys that hold a line, by indentation alone; and whether it lies in a text under `|` or `>`."""
    keys: list[str] = []
    in_text = False
    for line in reversed(lines):
        entry = _ENTRY.fullmatch(line)
        if entry and line.strip()[:1] not in ("", "#") and len(entry[1]) <= indent:
            indent = len(entry[1]) - 1
            if entry[3][:1] in ("|", ">"):
                keys, in_text = [], True
            keys += [entry[2]] if entry[2] else []
    return keys[::-1], in_text


def _within_brackets(keys: list[str], value: str, at_key: bool) -> tuple[list[str], str, bool]:
    """Follows `{key: {key: ...` to where the line ends."""
    if not value.startswith("{"):
        return keys, value, at_key
    opened: list[str | None] = []  # each bracket's current key; "" in a list, None before a colon
    start = 0
    for sign in re.finditer(r'"[^"]*"?|[{}\[\](),]|: ', value):
        if sign[0] in "{[(":
            opened.append(None if sign[0] == "{" else "")
        elif sign[0] in "}])":
            del opened[-1:]
        elif opened and opened[-1] != "" and sign[0][0] != '"':
            opened[-1] = value[start : sign.start()].strip() if sign[0] == ": " else None
        if sign[0] == "{" or (sign[0] in (",", ": ") and opened and opened[-1] != ""):
            start = sign.end()
    return [*keys, *filter(None, opened)], value[start:].lstrip(), opened[-1:] == [None]


def _shape_at(kind: str, keys: list[str]) -> Shape:
    shape = shape_of(kind)
    if kind == "variant" and len(keys) > 1 and keys[0] in _VERBS:
        shape, keys = shape_of("game"), [word for key in keys[1:] for word in paths.split(key)[0]]
    for key in keys:
        within = shape.items if shape.items and not shape.is_mapping else shape
        shape = within.inside(bare(key)) or (within if within is not shape else Shape())
    return shape


def _paths(value: str, vocabulary: Vocabulary) -> tuple[str, Iterable[Hint]]:
    typed = re.split(r"[\[,] *", value)[-1]
    if placed := re.fullmatch(r"(\S*\.)[^.\s]* +(?:before|after) +(\S*)", typed):
        inside = (hint for hint in vocabulary.paths if hint.word.startswith(placed[1]))
        beside = (Hint(hint.word.removeprefix(placed[1]), "rule", hint.help) for hint in inside)
        return placed[2], (hint for hint in beside if "." not in hint.word)
    if " " in typed:
        return _last_word(typed), [
            Hint(side, "place", f"Put it {side} another rule.") for side in ("before", "after")
        ]
    depth = typed.count(".")
    return typed, (
        hint for hint in vocabulary.paths if hint.word.count(".") == depth or len(typed) > 2 > depth + 1
    )


def _in_sentence(text: str, holds: str, vocabulary: Vocabulary) -> Iterator[Hint]:
    head = text.removesuffix(_last_word(text))
    if head.count('"') % 2 and holds == "steps" and head.rfind("{") <= head.rfind("}"):
        return
    if head.endswith(".") and not head.endswith(".."):
        yield from _attributes_of(_last_word(re.sub(r"\([^()]*\)$", "", head[:-1])), vocabulary)
    elif holds == "steps" and not head.rpartition(":")[2].strip(' "'):
        yield from (Hint(phrase, "step", help_, phrase.split()[0] + " ") for phrase, help_ in STEPS.items())
    elif (word := _last_word(head.rstrip())) in _AFTER and (word != "with" or "finish" in head):
        yield from vocabulary.rules.get(_AFTER[word], ())
    else:
        yield from vocabulary.names
        yield from (Hint(name, "built in", help_) for name, help_ in BUILT_IN.items())
        for phrase, help_ in EXPRESSIONS.items():
            yield from (
                Hint(word, "word", f"{phrase}: {help_}") for word in re.findall(r"\b[a-z]{3,}", phrase)
            )


def _attributes_of(name: str, vocabulary: Vocabulary) -> Iterable[Hint]:
    """Those of what the name stands for or, if that is not known, all."""
    every = [hint for hints in vocabulary.attributes.values() for hint in hints]
    usual = {
        "my": "player",
        "p": "player",
        "me": "player",
        "player": "player",
        "owner": "player",
        "space": "space",
    }
    of = usual.get(name) or next((hint.of for hint in (*vocabulary.names, *every) if hint.word == name), "")
    return vocabulary.attributes.get(of, every)
