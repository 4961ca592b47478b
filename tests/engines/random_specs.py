"""Seeded specs that are well typed but make no sense, so that they fault and stall in every way."""

import random

import yaml


def random_spec(seed):
    """The text of a game for two or three players."""
    return yaml.safe_dump(_Writer(seed).game(), sort_keys=False, width=1000)


class _Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.spaces = self.random.choice([6, 13, 63, 70, 140])

    def game(self):
        pick = self.random.choice
        actions = {f"act{number}": self.action() for number in range(3)}
        return {
            "ribbit": 1,
            "game": "Nonsense",
            "players": "2..3",
            "tracks": {
                "road": {"shape": pick(["line", "ring"]), "spaces": self.spaces, "holds": pick([1, "any"])},
            },
            "pieces": {"pawn": {"each": "player", "track": "road"}},
            "cards": {
                "token": {
                    "with": {"value": f"1..{pick([5, 9, 35])}", "hue": ["red", "blue"]},
                    "start": "deck",
                }
            },
            "zones": {
                "deck": {"seen_by": "nobody"},
                "hand": {"each": "player", "seen_by": "owner"},
                "table": {"seen_by": "all"},
            },
            "dice": {"die": {"sides": pick([3, "0..1", [1, 1, 4]]), "count": pick([1, 2])}},
            "counters": {
                "purse": {"each": "player", "range": "-9..30", "start": 2},
                "pot": {"range": "0..20"},
            },
            "markers": {"lit": {"holds": "flag"}, "boss": {"holds": "player"}},
            "actions": {**actions, "wait": {"do": "add 1 to pot"}, "bid": self.bid()},
            "phases": {
                "arrive": {
                    "by": "players",
                    "do": "place my.pawn on road(my.number)\ndeal 1 from deck to my.hand",
                },
                "turn": {
                    "by": "players",
                    "order": self.number(1),
                    "do": self.steps(1),
                    "actions": [*actions, "wait"][: pick([3, 4, 4])],
                },
                "auction": {"together": "players", "when": "pot mod 2 == 0", "actions": ["bid"]},
            },
            "flow": ["arrive", {"repeat": ["turn", "auction"], "times": pick([4, 40])}],
            "endings": {
                "rich": {
                    "when": "some p in players where p.purse > 12",
                    "winner": "p in players with highest p.purse",
                },
                "drawn": {"when": "pot > 12", "beats": ["rich"]},
            },
            "score": self.number(2),
            "progress": self.number(2),
            "invariants": {"kept": "all p in players have p.purse + pot < 9"},
        }

    def bid(self):
        return {"choose": "n in 0..2", "do": "add n to my.purse"}

    def action(self):
        choice, use = self.random.choice(
            [
                ("card in my.hand + table", "move card to deck"),
                ("optional card in table", "move card to my.hand"),
                ("n in 1..3", "add n to my.purse"),
                (f"s in road where s.number mod 23 == 3 + ({self.number(1)}) mod 3", "place my.pawn on s"),
                ("rival in players except me", "set boss to rival"),
            ]
        )
        return {"choose": choice, "require": {"rule": self.flag(1)}, "do": f"{use}\n{self.steps(2)}"}

    def steps(self, depth):
        return "\n".join(self.step(depth) for _ in range(self.random.randint(1, 3)))

    def step(self, depth):
        def nested(head):
            return "\n  ".join([f"{head}:", *self.steps(depth - 1).splitlines()])

        options = [
            lambda: f"set my.purse to ({self.number(2)}) mod 11 - 3",
            lambda: f"add ({self.number(1)}) mod 3 to {self.random.choice(['pot', 'my.purse'])}",
            lambda: f"set lit to {self.flag(1)}",
            lambda: "roll die\nadd die mod 3 to my.purse",
            lambda: f"deal 1 from deck to {self.random.choice(['my.hand', 'table'])}",
            lambda: f"move c in {self.cards(1)} where c.value > 3 to {self.random.choice(['deck', 'table'])}",
            lambda: f"advance my.pawn by ({self.number(1)}) mod 4{self.random.choice(['', ' free spaces'])}",
            lambda: "if table is not empty:\n  pick c in table at random\n  move c to my.hand",
            lambda: f"if my.purse == {self.random.randint(5, 9)}: eliminate me",
        ]
        if depth > 0:
            options += [
                lambda: nested(f"if {self.flag(2)}"),
                lambda: nested(f"if {self.flag(1)}") + "\n" + nested("else"),
                lambda: nested(f"repeat ({self.number(1)}) mod 3 times"),
                lambda: f"for p in players by p.purse: add ({self.number(1)}) mod 2 to p.purse",
                lambda: "while my.purse > 7: subtract 2 from my.purse",
                lambda: "ask my.next to bid",
            ]
        return self.random.choice(options)()

    def number(self, depth):
        pick = self.random.choice
        if depth <= 0:
            return pick(["my.purse", "pot", "my.number", "count(my.hand)", "my.pawn.space.number", "2", "7"])
        return pick(
            [
                lambda: f"({self.number(depth - 1)} {pick('+-*')} {self.number(depth - 1)})",
                lambda: f"({self.number(depth - 1)} {pick(['/', 'mod'])} {pick(['3', '(pot + 1)', '(-2)'])})",
                lambda: f"count({self.cards(depth - 1)})",
                lambda: f"sum(c.value for c in {self.cards(depth - 1)})",
                lambda: f"{pick(['highest', 'lowest'])}(p.purse - {self.number(0)} for p in seats)",
                lambda: f"({self.number(depth - 1)} if {self.flag(depth - 1)} else {self.number(0)})",
            ]
        )()

    def flag(self, depth):
        pick = self.random.choice
        options = [
            lambda: f"{self.number(depth)} {pick(['<', '>=', '!=', '!='])} {self.number(0)}",
            lambda: f"{self.cards(depth)} is not empty",
            lambda: pick(["not lit", "boss is not me", "(no c in table where c.hue is red)"]),
        ]
        if depth > 0:
            options.append(lambda: f"({self.flag(depth - 1)} {pick(['and', 'or'])} {self.flag(depth - 1)})")
        return pick(options)()

    def cards(self, depth):
        pick = self.random.choice
        if depth <= 0:
            return pick(["my.hand", "hand", "table", "deck"])
        return pick(
            [
                lambda: f"({self.cards(depth - 1)} {pick(['+', 'except', 'within'])} {self.cards(0)})",
                lambda: f"(k in {self.cards(depth - 1)} where k.value > {self.number(0)})",
                lambda: f"(k in {self.cards(depth - 1)} with {pick(['highest', 'lowest'])} k.value)",
            ]
        )()
