"""The components of a generated spec. They always have these names, but each spec has only some."""

HUES = ["red", "green", "blue"]
# The names that a spec may lack. A sentence that has one of them is used only if the spec does.
OPTIONAL = {
    *["limit", "hard", "wild", "bag", "skies", "bonus", "likes", "tastes"],
    *["purse", "lit", "ready", "boss", "prize", "spot", "mood", "wager", "die", "spinner"],
    *["gem", "ruby", "opal", "jet", "coin", "deck", "pile", "hand", "box", "worth", "hue", "marks", "pips"],
    *["road", "yard", "start", "home", "free", "toll", "wear", "mud", "ground", "pawn", "man", "fox"],
    *["tally", "bets", "slots", "heap", "stock", "run", "runner", "runners", "way"],
}


def components(random, players):
    """The sections that declare them; their names and tags; options to set; and steps that set them up."""
    table = _Table(random, players)
    table.settings()
    table.memory()
    if random.random() < 0.6:
        table.cards()
    if random.random() < 0.55:
        table.board()
    rules = {key: value for key, value in table.rules.items() if value}
    return rules, frozenset(table.features), table.options, "".join(f"{step}\n" for step in table.set_up)


class _Table:
    def __init__(self, random, players):
        self.random, self.players, self.pick = random, players, random.choice
        self.features, self.options, self.set_up = set(), {}, []
        self.rules = {
            "ribbit": 1,
            "game": "Nonsense",
            "players": "1..3",
            "words": {"tints": random.sample(HUES, 3)},
        }
        sections = ["options", "seats", "cards", "zones", "tracks", "pieces", "dice", "counters", "markers"]
        self.rules |= {section: {} for section in sections}

    def some(self, things, probability=0.5):
        """A random few of some declarations, which are now features."""
        chosen = {name: rule for name, rule in things.items() if self.random.random() < probability}
        self.features.update(chosen)
        return chosen

    def seen(self, *who):
        return {"seen_by": self.pick(["all", *who])}

    def several(self, values, least=2, most=4):
        return self.random.choices(values, k=self.random.randint(least, most))

    def settings(self):
        def values():
            return {
                "limit": self.pick(range(4)),
                "hard": self.pick([True, False]),
                "wild": self.pick(HUES),
                "bag": self.several(range(4)),
                "skies": self.several(HUES),
            }

        self.rules["options"] = self.some({name: {"default": value} for name, value in values().items()})
        self.options = {k: v for k, v in values().items() if k in self.features and self.pick([True, False])}
        self.rules["seats"] = self.some(
            {
                "bonus": self.several(range(3), 3),
                "likes": self.several(HUES, 3),
                "tastes": [self.several(HUES, 1) for _ in range(3)],
            },
            0.3,
        )

    def memory(self):
        purse = {"each": "player", "range": "-2..9", "start": self.pick([0, -1, "my.number"])}
        self.rules["counters"] = {
            "pot": {"range": "0..10", "start": self.pick([0, 1, 4])},
            "fuel": {"range": "0..2"},
        }
        self.rules["counters"] |= self.some({"purse": purse | self.seen("all", "owner")}, 0.7)
        families = {"tally": "tints", "bets": ["player", "tints"], "slots": "0..2"}
        self.rules["counters"] |= self.some(
            {name: {"each": each, "range": "0..4"} for name, each in families.items()}, 0.15
        )
        markers = {
            "lit": {"holds": "flag", "start": self.pick([True, False])},
            "ready": {"holds": "flag", "each": "player"},
            "boss": {"holds": "player"},
            "mood": {"holds": "word"} | self.seen("all", "nobody"),
            "wager": {"holds": "word", "each": "player"} | self.seen("owner"),
        }
        self.rules["markers"] = self.some(markers, 0.35)
        die = {"sides": self.pick([2, 3, "0..1", [1, 1, 4]]), "count": self.pick([1, 1, 2])}
        self.rules["dice"] = self.some({"die": die}) | self.some(
            {"spinner": {"sides": self.several(HUES)}}, 0.2
        )

    def cards(self):
        extras = self.some(dict.fromkeys(["hue", "marks", "pips"]))

        def card(copies):
            values = {
                "hue": self.pick(HUES),
                "marks": self.several(HUES, 1, 3),
                "pips": self.several(range(4), 1),
            }
            return {"worth": self.pick(range(4)), "copies": copies} | {name: values[name] for name in extras}

        cards = self.rules["cards"]
        if self.random.random() < 0.1:  # so that sets of cards take more than one machine word
            cards["filler"] = {"with": {"serial": f"1..{self.pick([59, 62, 70])}"}}
        table = {"ruby": card(self.pick([1, 2])), "opal": card(self.pick([2, 3])), "jet": card(1)}
        cards["gem"] = {"table": table, "start": "deck"}
        cards |= self.some(
            {"coin": {"each": "player", "table": {"penny": card(self.pick([1, 2]))}, "start": "hand"}}, 0.25
        )
        self.rules["zones"] = {
            "deck": self.seen("nobody", "nobody"),
            "pile": self.seen("all", "nobody"),
            "hand": {"each": "player"} | self.seen("owner", "owner"),
        }
        ordered = {"heap": {"ordered": True}, "stock": {"ordered": True, "seen_by": "nobody"}}
        self.rules["zones"] |= self.some(ordered, 0.35) | self.some(
            {"run": {"each": ["player", "tints"]}}, 0.15
        )
        if "stock" in self.features:
            cards["gem"]["start"] = "stock"
            self.set_up.append("move [ruby, opal] from stock to deck")
        self.rules["markers"] |= self.some({"prize": {"holds": "card"}}, 0.4)
        self.features |= {"gem", "worth", *table, *self.rules["zones"]}
        if self.random.random() < 0.6:
            self.set_up.append("for v0 in players: deal 1 from deck to v0.hand")

    def board(self):
        if self.random.random() < 0.15:
            return self.grid()
        shape = self.pick(
            ["line", "line", "ring", "ring", "lanes", "laid" if "gem" in self.features else "lanes"]
        )
        road = {"holds": self.pick([1, 1, 2, "any"])}
        self.features |= {"road", "free", shape, "line" if shape != "ring" else "ring"}
        self.features |= {"plain"} if shape != "lanes" else set()
        if shape != "ring" and (shape == "laid" or self.random.random() < 0.7):
            road["ends"] = ["start", "home"]
            self.features |= {"start", "home"}
        if shape == "laid":
            self.lay(road)
        else:
            self.features.add("numbered")
            road["spaces"] = size = self.pick([5, 6, 7, 7, 66] if shape != "lanes" else [5, 6])
            attributes = {
                "toll": self.pick(["number mod 3", {2: 3, 4: 1}]),
                "mud": "number mod 2 == 0",
                "wear": {"range": "0..3", "start": self.pick([0, 1])},
                "ground": {1: "red", 3: self.pick(HUES)},
            }
            if chosen := self.some(attributes, 0.4 if size < 60 else 0.1):
                road["with"] = chosen
        if shape == "ring":
            road |= {"shape": "ring"} | self.some({"laps": self.pick([1, 3])})
        if shape == "lanes":
            road |= {"each": "player"} | self.pick([{}, {"shared": "3..4"}, {"shared": "4..5"}])
        self.rules["tracks"] = {"road": road} | self.some({"yard": {"spaces": 3}}, 0.15)
        self.rules["markers"] |= self.some({"spot": {"holds": "space"}}, 0.4)
        self.pieces(shape, "ends" in road)
        if shape in ("line", "ring"):
            self.novelties(road)

    def novelties(self, road):
        pieces = self.rules["pieces"]
        novelty = self.pick(["way", "changing", "runner", None, None])
        self.features.add(novelty)
        if novelty == "way":
            self.rules["tracks"]["nest"] = {"each": "player", "spaces": 2, "holds": road["holds"]}
            leg = "road from 2 * my.number - 1 for 4" if "shape" in road else "road from 5 to 1"
            self.rules["routes"] = {"way": {"each": "player", "through": ["my.nest", leg]}}
            pieces["pawn"] |= {"track": "way", "start": "first my.nest"}
            self.features -= {"ring", "laps"}
        if novelty == "runner":
            road["holds"] = "any"
            pieces["runner"] = {"each": "tints", "track": "road", "stacks": True, "start": 1}
            self.features.add("runners")

    def grid(self):
        size = self.pick([{"columns": 3, "rows": 3}, {"columns": 4, "rows": 2}, {"columns": 9, "rows": 8}])
        self.rules["tracks"] = {"road": {"shape": "grid", "holds": self.pick([1, 2])} | size}
        self.rules["markers"] |= self.some({"spot": {"holds": "space"}}, 0.4)
        self.rules["pieces"] = {
            "pawn": {"each": "player", "track": "road", "start": "road(my.number, 1)"},
            "man": {"each": "player", "track": "road", "count": 3},
        }
        self.set_up.append("place player(1).man on a2\nplace player(1).man on b2")
        self.features |= {"road", "free", "grid", "pawn", "man"}

    def lay(self, road):
        tiles = {
            name: {"faces": self.random.sample(HUES, self.pick([1, 2, 3]))} for name in ("moor", "fen", "tor")
        }
        tiles["fen"]["copies"] = 2
        self.rules["cards"]["tile"] = {"table": tiles, "start": "box"}
        self.rules["zones"]["box"] = self.seen("nobody")
        self.features.add("box")
        road |= {"cards": 3, "spaces": "mark in card.faces"}
        self.set_up.append(
            self.pick(["deal 2 from box to road", "move [tor, moor] to road", "deal 1 from box to road"])
        )

    def pieces(self, shape, ends):
        pawn = {"each": "player", "track": "road"}
        if self.random.random() < 0.85:
            pawn["start"] = "start" if shape == "laid" or (ends and self.pick([True, False])) else "my.number"
        self.features |= {"pawn"} | ({"several"} if self.players > 1 else set())
        man = {"each": "player", "track": "road", "count": self.pick([2, 3])} | (
            {"start": "start"} if ends else {}
        )
        others = {"man": man} | (
            {} if shape == "lanes" else {"fox": {"track": "road", "start": "home" if ends else 5}}
        )
        self.rules["pieces"] = {"pawn": pawn} | self.some(others, 0.45)
        if "man" in self.features and not ends:
            self.set_up.append("place player(1).man on 4")
