"""Seeded specs that are well typed but make no sense, so that every construct turns up in every position.

Each has a random few of the components, and sentences from `sentences.txt`.
"""

import random
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import yaml

from crosscheck.components import OPTIONAL, components

KINDS = ["number", "player", "word", "card", "space"]
PIECES = ["pawn", "man", "fox"]
SIMPLE = [f"{kind}{shape}" for kind in KINDS for shape in ("", "?", "s")] + ["flag", "name", "alike"]
NAMED = SIMPLE + [f"{piece}{shape}" for piece in PIECES for shape in ("", "s")]  # what a name can stand for
STEPS = {"step", "steps", "moving", "inner", "block"}
# The component without which there is no value of a type.
BASIS = {
    "card": "gem",
    "name": "gem",
    "alike": "gem",
    "zone": "gem",
    "space": "road",
    **{piece: piece for piece in PIECES},
}
HOLE = re.compile(r"<(=?)(?:([xy]):)?([a-z]+\??)(?:([|+])([xy]))?>")


@dataclass(frozen=True)
class Spec:
    text: str
    players: int
    options: dict
    questions: tuple  # flags, as `reach` takes them

    def load(self):
        from ribbit.game.game import load_text

        return load_text(self.text, self.players, self.options)


def generate(seed, naming=False, used=None):
    """With `naming`, it is the same spec but that some parts of sentences have become definitions.

    `used` is a Counter of the lines of `sentences.txt`.
    """
    return _Writer(seed, naming, Counter() if used is None else used).spec()


def games(seeds):
    """Each spec that loads, with its game. A few are refused, as when a number that is fixed cannot fit."""
    from ribbit import SpecError

    for spec in map(generate, seeds):
        try:
            yield spec, spec.load()
        except SpecError:
            continue


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data):
        return True


_Dumper.add_representer(
    str,
    lambda dumper, text: dumper.represent_scalar(
        "tag:yaml.org,2002:str", text, "|" if "\n" in text else None
    ),
)


def as_text(rules):
    return yaml.dump(rules, Dumper=_Dumper, sort_keys=False, default_flow_style=False, width=100_000)


# ---- The table of sentences


class Form(NamedTuple):
    line: str  # as the table has it
    text: str
    weight: float
    risky: bool
    needs: frozenset
    holes: tuple  # the types of those that could be made to mention a name

    @property
    def nests(self):
        return bool(re.search("<block|<inner|<step|<routine", self.text))


def _basis(type_):
    return {BASIS[stem] for stem in (type_, type_[:-1]) if stem in BASIS}


@cache
def forms():
    found = defaultdict(list)
    for line in Path(__file__).with_name("sentences.txt").read_text(encoding="utf-8").splitlines():
        if heading := re.fullmatch(r"\[(\w+\??)\]", line):
            type_ = heading[1]
        elif line and not line.startswith("#"):
            weight, risky, text, tags = re.fullmatch(r"(?:(\d+)\* )?(!?)(.*?)((?: #\w+)*)", line).groups()
            letter = re.search(r"\b[KPTV](?=s?\b)", f"{type_} {text}")
            values = {"K": KINDS, "P": PIECES, "T": NAMED, "V": SIMPLE}[letter[0]] if letter else [""]
            # A line with many readings is only a little likelier than any other.
            share = int(weight or 1) / (len(values) ** 0.5 if type_[0].islower() else 1)
            for value in values:
                its_type, its = (re.sub(r"\b[KPTV](?=s?\b)", value, part) for part in (type_, text))
                holes = [hole for hole in HOLE.findall(its) if hole[2] not in "xy"]
                words = {"me" if word == "my" else word for word in re.findall(r"\w+", HOLE.sub("", its))}
                needs = set(re.findall(r"\w+", tags)) | (words & {*OPTIONAL, "me"})
                needs = needs.union(*(_basis(hole[2]) for hole in holes))
                open_ = tuple(hole[2] for hole in holes if not hole[1] and hole[3] != "|")
                found[its_type].append(
                    Form(f"[{type_}] {line}", its, share, bool(risky), frozenset(needs), open_)
                )
    return found


@cache
def distances(target):
    """How many forms deep each type must go to mention a name of the target type."""
    far = {target: 0}
    for depth in range(1, 6):
        near = set(far)
        for type_, some in forms().items():
            if type_ not in far and any(near.intersection(form.holes) and not form.nests for form in some):
                far[type_] = depth
    return far


@cache
def _fitting(type_, depth, about, leaf):
    """The forms that go no deeper than they may, and their running weights."""
    fitting = forms()[type_]
    if about:
        far = distances(about)
        most = max(depth, far.get(type_, 0))
        fitting = [form for form in fitting if any(far.get(hole, 9) < most for hole in form.holes)]
    if depth < 1 and type_ in STEPS:
        fitting = [form for form in fitting if not form.nests]
    elif leaf:
        fitting = [form for form in fitting if not HOLE.search(form.text)] or fitting
    return fitting, list(accumulate(form.weight for form in fitting))


# ---- Writing


class Name(NamedTuple):
    text: str
    type: str
    optional: bool = False  # a choice that may be left out


@dataclass(frozen=True)
class Scope:
    tags: frozenset = frozenset()  # me, turn, finishing and settling: what may be said here
    names: tuple = ()

    def seeing(self, *names):
        return replace(self, names=self.names + names)

    def having(self, *tags):
        return replace(self, tags=self.tags | set(tags))


class NoWay(Exception):
    """This spec's components allow no such sentence."""


class _Writer:
    def __init__(self, seed, naming, used):
        self.random, self.used = random.Random(seed), used
        self.naming = random.Random(f"naming {seed}") if naming else None
        self.players = self.random.choice([1, 2, 2, 2, 3, 3])
        self.rules, self.features, self.options, self.set_up = components(self.random, self.players)
        self.risk = self.random.choice([0.05, 0.2, 0.6])
        self.define, self.steps, self.actions, self.phases = {}, {}, {"wait": {}}, {}
        self.phase_names = [f"stage{number}" for number in range(self.random.randint(1, 3))]
        self.plain_actions = ["wait"]  # those that any rule may ask for, or test with `can`
        self.counts = Counter()

    def chance(self, probability):
        return self.random.random() < probability

    def fresh(self, stem):
        self.counts[stem] += 1
        return f"{stem}{self.counts[stem]}"

    def some_type(self, among):
        return self.random.choice([type_ for type_ in among if _basis(type_) <= self.features])

    # ---- Sentences

    def write(self, type_, scope, depth=2, about=None):
        """A sentence of a type, which mentions the name `about`."""
        for _ in range(8):
            try:
                return self.attempt(type_, scope, depth, about)
            except NoWay:
                if depth < 1:
                    break
        raise NoWay

    def attempt(self, type_, scope, depth, about):
        if type_ in ("phase", "action"):
            return self.random.choice(self.phase_names if type_ == "phase" else self.plain_actions)
        if type_ == "ability":
            self.define[name := self.fresh("term")] = f"can {self.random.choice(self.plain_actions)}"
            return name
        if type_ == "routine":
            return self.routine(scope, depth)
        if type_ in ("steps", "inner", "block"):
            return self.block(type_, scope, depth, about)
        if about and about.type == type_ and (depth < 1 or self.chance(0.7)):
            return about.text
        known = [name.text for name in scope.names if name.type == type_]
        if known and not about and self.chance(0.5):
            return self.random.choice(known)
        if depth > 0 and type_ in (*NAMED, "zone") and self.chance(0.07):
            return self.definition(type_, scope, depth, about)
        form = self.form(type_, scope, depth, about)
        text = self.filled(form, scope, depth - 1, about)
        self.used[form.line] += 1
        return text

    def form(self, type_, scope, depth, about):
        leaf = depth < 1 and not about and (depth < 0 or self.chance(0.8))
        fitting, weights = _fitting(type_, max(depth, 0), about and about.type, leaf)
        allowed = self.features | scope.tags
        for _ in range(60 if fitting and depth > -5 else 0):
            [form] = self.random.choices(fitting, cum_weights=weights)
            if form.needs <= allowed and (not form.risky or self.chance(self.risk)):
                return form
        raise NoWay

    def filled(self, form, scope, depth, about):
        holes = list(HOLE.finditer(form.text))
        names = {hole[2]: Name(self.fresh("v"), hole[3]) for hole in holes if hole[2]}
        carrier = None
        if about:
            far = distances(about.type)
            open_ = [hole for hole in holes if not hole[2] and hole[4] != "|" and hole[3] in far]
            most = max(depth, min(far[hole[3]] for hole in open_))
            carrier = self.random.choice([hole for hole in open_ if far[hole[3]] <= most]).start()
        is_step = form.line.startswith(("[step]", "[moving]"))

        def fill(hole):
            literal, declared, type_, relation, letter = hole.groups()
            if declared or type_ in names:
                return names[declared or type_].text
            inner = scope.seeing(names[letter]) if letter else scope
            its = names[letter] if relation == "|" else about if hole.start() == carrier else None
            if type_ in STEPS or type_ == "routine":
                return self.write(type_, inner, depth + (form.text == "<moving>"), its)
            if is_step and "while" not in form.text and "else if" not in form.text:
                inner = inner.having("settling")
            text = self.write(type_, inner, self.random.choice([0, 1, 1, 2]) if is_step else depth, its)
            if type_ in NAMED and not literal:
                text = self.perhaps_named(text, inner)
            return text if form.text == hole[0] else _bracketed(text)

        return HOLE.sub(fill, form.text.replace(" // ", "\n")).replace(": \n", ":\n")

    def perhaps_named(self, text, scope):
        mentioned = [name for name in scope.names if re.search(rf"\b{name.text}\b", text)]
        # Whether a condition is skipped goes by its wording, as does whether `sum` counts repeats.
        if (
            not self.naming
            or any(name.optional for name in mentioned)
            or re.match(r"\[.* for |.*stock", text)
        ):
            return text
        if self.naming.random() < 0.75:
            return text
        call = _call(self.fresh("part"), [name.text for name in mentioned])
        self.define[call] = text
        return call

    def parameters(self, scope, depth, about=None):
        """Some fresh names, and an argument for each."""
        types = [self.some_type([*NAMED, "zone"]) for _ in range(self.random.choice([0, 1, 1, 2]))]
        arguments = [self.write(type_, scope, depth - 1) for type_ in types]
        if about:
            types, arguments = [about.type, *types], [about.text, *arguments]
        return [Name(self.fresh("v"), type_) for type_ in types], [_bracketed(text) for text in arguments]

    def definition(self, type_, scope, depth, about):
        names, arguments = self.parameters(scope, depth, about)
        of_another = not names and self.chance(0.5)
        inner = Scope((scope.tags | {"me"} if of_another else scope.tags) - {"settling"}, tuple(names))
        body = self.write(type_, inner, depth - 1, names[0] if names else None)
        whose = f"{_bracketed(self.write('player', scope, 0))}." if of_another else ""
        name = self.fresh("term")
        self.define[_call(name, [each.text for each in names])] = body
        return whose + _call(name, arguments)

    def routine(self, scope, depth):
        names, arguments = self.parameters(scope, 2)
        body = self.block("steps", Scope(scope.tags, tuple(names)), depth, names[0] if names else None)
        name = self.fresh("chore")
        self.steps[_call(name, [each.text for each in names])] = body + "\n"
        return _call(name, arguments)

    def block(self, type_, scope, depth, about=None):
        steps = [self.write("step", scope, depth, about)]
        while self.chance(0.35 if depth > 0 else 0.15):
            steps.insert(self.random.randint(0, len(steps)), self.write("step", scope, depth))
        text = "\n".join(steps)
        return text if type_ == "steps" else ("\n  " if type_ == "block" else "") + text.replace("\n", "\n  ")

    def do(self, scope, about=None):
        groups = [self.block("steps", scope, self.random.choice([0, 1, 1, 2]), about) + "\n"]
        if self.chance(0.15):
            return {"one": groups[0], "two": self.block("steps", scope, 0) + "\n"}
        return groups[0]

    # ---- Rules

    def choice(self, scope, last):
        kind, name = self.some_type(KINDS), self.fresh("v")
        things = _bracketed(self.write(f"{kind}s", scope, self.random.choice([0, 0, 1])))
        if self.chance(0.15) and kind != "space" and (kind != "number" or "v" not in things):
            many = Name(name, f"{kind}s", optional=True)
            size = self.random.choice(["2", "up to 2", "1..2"] if last else ["2"])
            test = f" where {_bracketed(self.write('flag', scope.seeing(many), 1, many))}" * self.chance(0.3)
            return f"{size} {name} in {things}{test}", many
        if self.chance(0.3):
            text = self.random.choice(["optional {}", "optional {}", "{} if any"]).format(
                f"{name} in {things}"
            )
            return text, Name(name, f"{kind}?", optional=True)
        return f"{name} in {things}", Name(name, kind)

    def action(self):
        scope, rule = Scope(frozenset({"me"})), {}
        choices = self.random.choice([0, 1, 1, 1, 2, 2])
        for number in range(choices):
            text, name = self.choice(scope, last=number == choices - 1)
            rule.setdefault("choose", []).append(text)
            scope = scope.seeing(name)
        plain = self.chance(0.6)
        doing = scope.having("finishing") if plain else scope.having("finishing", "turn")
        rule["do"] = self.do(doing, scope.names[-1] if scope.names else None)
        steps = str([rule["do"], self.steps if "chore" in str(rule["do"]) else ""])
        foreseeable = not re.search("roll|pick|deal|ask|stock", steps)
        for number in range(self.random.choice([0, 0, 1, 1, 2])):
            test = self.write("flag", scope, 2, self.random.choice([*scope.names, None]))
            if self.chance(0.15):  # so that `can` depends on the phase
                test = f"phase is {self.random.choice([*self.phase_names, 'breather'])}"
            if foreseeable and self.chance(0.25):
                test = f"afterwards (({test}) or pot mod 2 == 0)"
            rule.setdefault("require", {})[f"rule{number}"] = test + " if possible" * self.chance(0.2)
        if self.chance(0.2):
            rule["secret"] = True
        name = self.fresh("act")
        self.actions[name] = rule
        self.plain_actions += [name] * plain

    def phase(self, outer, waiting):
        name, rule = waiting.pop(0), {}
        self.phases[name] = rule
        who = self.random.choice(["by", "by", "by", "together", None, *[None] * 3 * ("me" in outer.tags)])
        nobody = Scope() if who else outer
        if self.chance(0.2):
            rule["when"] = self.write("flag", nobody)
        if who:
            rule[who] = "players" if self.chance(0.7) else self.write("players", outer, 1)
        if who == "by" and self.chance(0.3):
            rule["first"] = self.write("player?", outer, 1)
        inner = outer.having("me") if who == "by" else outer
        if who == "by" and self.chance(0.3):
            rule["order"] = {
                key: self.write("rank", inner, 1) for key in ["major", "minor"][self.chance(0.6) :]
            }
        if self.chance(0.5):
            rule["do"] = self.do(inner.having("turn", "finishing") if who != "together" else inner)
        if who == "together" or ("me" in inner.tags and self.chance(0.85)):
            offered = [action for action in self.actions if self.chance(0.9 if action == "wait" else 0.8)]
            rule["actions"] = offered or ["wait"]
            if self.chance(0.15):
                rule["while"] = self.write("flag", inner, 1) if who != "together" else "pot mod 3 == 1"
            if who == "by" and "order" not in rule and "while" not in rule and self.chance(0.2):
                rule |= {"next": self.write("player?", inner, 1)} if self.chance(0.6) else {}
                rule |= (
                    {"until": f"pot mod 2 == 0 or {_bracketed(self.write('flag', outer, 1))}"}
                    if self.chance(0.7)
                    else {}
                )
        if waiting and who != "together" and self.chance(0.5):
            rule["phases"] = self.flow(inner, waiting)
        if self.chance(0.3):
            rule["then"] = self.do(outer.having("finishing"))
        return name

    def flow(self, scope, waiting):
        parts = [self.phase(scope, waiting)]
        while waiting and self.chance(0.5):
            parts.append(self.phase(scope, waiting))
        if self.chance(0.25):
            rounds = {"repeat": parts, "times": f"{_bracketed(self.write('number', scope, 1))} mod 3"}
            return [rounds | ({"until": self.write("flag", scope, 1)} if self.chance(0.5) else {})]
        return parts

    def endings(self):
        endings = {}
        for name in ["first-end", "second-end"][: self.random.choice([0, 1, 1, 2])]:
            when = f"pot == {self.random.randint(2, 10)} and {_bracketed(self.write('flag', Scope(), 1))}"
            if self.chance(0.2):
                when = f"phase is {self.random.choice(self.phase_names)} and pot mod 3 == 0"
            endings[name] = {"when": when if self.chance(0.7) else self.write("flag", Scope())}
        if len(endings) == 2 and self.chance(0.5):
            endings["second-end"]["beats"] = ["first-end"]
        endings |= {"early": {}, "done": {}}
        for ending in endings.values():
            if self.chance(0.6):
                ending["winner"] = self.write(
                    self.random.choice(["players", "player?", "player"]), Scope(), 1
                )
        return endings

    def spec(self):
        while True:
            try:
                return self.whole()
            except NoWay:
                self.define, self.steps, self.actions, self.phases = {}, {}, {"wait": {}}, {}
                self.plain_actions = ["wait"]

    def whole(self):
        for _ in range(self.random.randint(1, 3)):
            self.action()
        if "gem" in self.features and self.chance(0.25):  # so that players want the same card at once
            self.actions["grab"] = {"choose": "v0 in deck", "do": "move v0 to my.hand"}
        waiting, body = list(self.phase_names), []
        while waiting:
            body += self.flow(Scope(), waiting)
        if not any("actions" in phase for phase in self.phases.values()):
            self.phases["turn"] = {"by": "players", "actions": list(self.actions)}
            body.append("turn")
        # A pause in each round keeps a loop from running for its whole limit.
        self.phases["breather"] = {
            "do": "pick v0 in 1..3 at random\nset fuel to v0 - 1\nset pot to (pot + v0) mod 11\n"
        }
        self.phases |= {
            "opening": {"do": self.set_up} if self.set_up else {},
            "closing": {"do": "finish with done"},
        }
        rounds = {"repeat": ["breather", *body]}
        rounds |= {"times": self.random.randint(2, 4)} if self.chance(0.8) else {"until": "pot mod 4 == 0"}
        me = Scope(frozenset({"me"}))
        rules = self.rules | {
            "actions": self.actions,
            "phases": self.phases,
            "flow": ["opening", rounds, "closing"][: 2 if self.chance(0.05) else 3],
            "endings": self.endings(),
            "invariants": {"claim": self.write("flag", Scope(), 3)},
        }
        if self.chance(0.5):
            rules["goals"] = {"hope": self.write("flag", Scope())}
        for key in ("score", "progress"):
            if self.chance(0.5):
                rules[key] = self.write("number", me)
        questions = tuple(self.write("flag", Scope()) for _ in range(self.random.choice([0, 0, 0, 2])))
        rules |= {key: some for key, some in (("define", self.define), ("steps", self.steps)) if some}
        return Spec(as_text(rules), self.players, self.options, questions)


def _bracketed(text):
    return text if re.fullmatch(r"\w+(\.\w+)*(\([\w, ]*\))?|\[[\w, ]*\]", text) else f"({text})"


def _call(name, arguments):
    return f"{name}({', '.join(arguments)})" if arguments else name
