"""Includes and variants."""

from itertools import permutations

import pytest

from ribbit import limits
from ribbit.source.library import bundled_games, bundled_variants
from ribbit.source.spec import read_spec
from source.specs import GAME, data, problems, write


@pytest.fixture
def merge(tmp_path):
    """Reads the small game with variants given as name=text, and checks that their order does not matter."""
    game = write(tmp_path, "race/game.yaml", GAME)

    def read(**variants):
        for name, text in variants.items():
            of = "" if text.startswith("of:") else "of: ../game.yaml\n"
            write(tmp_path, f"race/variants/{name}.yaml", f"ribbit: 1\nvariant: {name}\n{of}{text}\n")
        first, *others = (read_spec(game, order) for order in permutations(variants))
        for other in others:
            assert (repr(data(other.root)), other.variants) == (repr(data(first.root)), first.variants)
        return first.root

    return read


def at(root, path):
    found = data(root)
    for name in path.split("/"):
        found = found[name]
    return found


def refusal(merge, **variants):
    return problems(lambda: merge(**variants))[0]


@pytest.mark.parametrize(
    ("change", "path", "expected"),
    [
        ("set: {length: 4}", "options/length/default", "4"),
        ("replace: {players: 4}", "players", "4"),
        ("add: {actions: {run before rest: {}}}", "phases/turn/actions", ["walk", "run", "rest"]),
        ("replace: {actions: {rest: {}}}", "actions/walk/choose", ["n in 1..3"]),
        ("replace: {actions: {rest: {}}}", "actions/rest", {}),
        ("amend: {phases: {turn: {by: old except me}}}", "phases/turn/by", "(players) except me"),
        ("replace: {define.far: 'true'}", "define/far(p)", "true"),
        ("replace: {define.far(q): q is me}", "define/far(q)", "q is me"),
        ("replace: {define.far.is: x}", "define/far(p)", {"is": "x"}),
        ("replace: {define.near.is: x}", "define/near", {"is": "x", "ruling": "Two is not near."}),
        ("replace: {actions.walk.choose.n: n in 1..2}", "actions/walk/choose", ["n in 1..2"]),
        ("replace: {flow.turn: [turn, start]}", "flow", ["start", {"repeat": ["turn", "start"]}]),
        ("replace: {define.near: [a, b]}", "define/near", "[a, b]"),
        ("add: {flow.repeat.times: 3}", "flow", ["start", {"repeat": ["turn"], "times": "3"}]),
        ("add: {flow before turn: start}", "flow", ["start", {"repeat": ["start", "turn"]}]),
        ("add: {zones.pile: }", "zones", {"pile": {}}),
        ("add: {zones: {a: {}, b: {}}}", "zones", {"a": {}, "b": {}}),
        ("add: {phases.turn.when: near}", "phases/turn/when", "near"),
        ("add: {actions.rest.require.tired: near}", "actions/rest/require", {"tired": "near"}),
        (
            "add: {actions.walk.require.fresh.else: 'no'}",
            "actions/walk/require/fresh",
            {"that": "near", "else": "no"},
        ),
        (
            "add: {actions.walk.do: roll die}",
            "actions/walk/do",
            {"main": "add n to my.steps", "v": "roll die"},
        ),
        (
            "add: {actions.walk.do.x before main: y}",
            "actions/walk/do",
            {"x": "y", "main": "add n to my.steps"},
        ),
        ("add: {phases.turn.order.tie: me}", "phases/turn/order", {"main": "my.steps", "tie": "me"}),
        ("add: {actions.walk.choose before n: m in 1..2}", "actions/walk/choose", ["m in 1..2", "n in 1..3"]),
        ("add: {actions.walk.choose.m: m in 1..2}", "actions/walk/choose", ["n in 1..3", "m in 1..2"]),
        ("add: {phases.turn.actions after walk: [a, b]}", "phases/turn/actions", ["walk", "a", "b", "rest"]),
        ("add: {phases.start.actions: rest}", "phases/start/actions", ["rest"]),
        ("add: {actions.run before rest: {}}", "phases/turn/actions", ["walk", "run", "rest"]),
        ("add: {phases.nap after turn: {}}", "flow", ["start", {"repeat": ["turn", "nap"]}]),
        ("remove: actions.rest", "phases/turn/actions", ["walk"]),
        ("remove: actions.rest", "display", {}),
        ("remove: phases.turn", "flow", ["start"]),
        ("remove: phases.turn.actions.walk", "phases/turn/actions", ["rest"]),
        ("remove: actions.rest.do.yawn", "actions/rest/do", {"sit": 'say "sits"'}),
        ("remove: actions.rest\nadd: {actions.rest: {}}", "phases/turn/actions", ["walk", "rest"]),
        ("retire: walks", "examples", {}),
        ("amend: {define.far: not old or p.old}", "define/far(p)", "not (p.steps > length) or p.old"),
        (
            "amend: {define.near: old or x}",
            "define/near",
            {"is": "(my.steps < 2) or x", "ruling": "Two is not near."},
        ),
        ("amend: {actions.walk.choose.n: old except 2}", "actions/walk/choose", ["n in (1..3) except 2"]),
        (
            "amend: {actions.walk.choose.n: optional n in old}",
            "actions/walk/choose",
            ["optional n in (1..3)"],
        ),
        ("amend: {actions.rest.do: 'if x: old'}", "actions/rest/do", 'if x: \n  say "sits"\n  say "yawns"'),
        (
            'amend:\n  actions.walk.do: |\n    say "old"\n    if x:\n      old\n',
            "actions/walk/do",
            'say "old"\nif x:\n  add n to my.steps\n',
        ),
    ],
)
def test_one_change(merge, change, path, expected):
    assert repr(at(merge(v=change), path)) == repr(expected)


@pytest.mark.parametrize(
    ("change", "code", "fix"),
    [
        ("remove: actions.wlak", "unknown-target", "Did you mean 'walk'?"),
        ("remove: actions.walk.fresh", "unknown-target", "Did you mean 'actions.walk.require.fresh'?"),
        ("remove: far", "unknown-target", "Did you mean 'define.far'?"),
        ("remove: players.x.y", "unknown-target", "no named parts"),
        ("set: {lenght: 3}", "unknown-target", "Did you mean 'length'?"),
        ("replace: {phases.turn.when: x}", "unknown-target", "use 'add'"),
        ("add: {actions.wlak.require.x: y}", "unknown-target", "Did you mean 'walk'?"),
        ("add: {phases.nap after trun: {}}", "unknown-target", "Did you mean 'turn'?"),
        ("add: {phases.turn.wehn: x}", "unknown-target", "Did you mean 'when'?"),
        ("retire: wakls", "unknown-target", "Did you mean 'walks'?"),
        ("add: {define.far(q): x}", "already-exists", "'replace' or 'amend'"),
        ("add: {phases.turn.actions: walk}", "already-exists", "'replace' or 'amend'"),
        ("add: {actions: {walk: {require: {x: y}}}}", "already-exists", "path: actions.walk.require."),
        ("replace: {actions: {wlak: {}}}", "unknown-target", "Did you mean 'walk'?"),
        ("add: {zones.pile: {seen: all}}", "unknown-key", "Did you mean 'seen_by'?"),
        ("add: {zones.my pile: {}}", "bad-name", "one word"),
        ("actions: {}", "unknown-key", "under add"),
        ("variants: [other]", "unknown-key", "`of: GAME/VARIANT`"),
        ("remove: flow", "cannot-remove", "Replace"),
        ("remove: actions..walk", "bad-path", "dots"),
        ("replace: {actions.walk after rest: {}}", "bad-path", "remove it and add it"),
        ("amend: {define.far: x}", "missing-old", "'replace'"),
        ("amend: {actions.walk: old}", "cannot-amend", "its parts"),
        ("amend: {actions.walk.do: old and more}", "misplaced-old", "line of its own"),
    ],
)
def test_a_bad_change_is_refused_in_its_own_file(merge, change, code, fix):
    found = refusal(merge, v=change)
    assert (found.code, found.place.line) == (code, 4)
    assert found.place.file.endswith("v.yaml")
    assert fix in found.fix


def test_amended_text_keeps_the_place_of_each_word(merge):
    rule = merge(v="amend: {define.far: old and lucky}").entries["define"].entries["far(p)"]
    for word, file in (("length", "game.yaml"), ("lucky", "v.yaml")):
        place = rule.place_at(rule.text.index(word))
        assert place.file.endswith(file)
        assert place.excerpt[place.column - 1 :].startswith(word)


def test_an_amended_choice_keeps_its_filter(merge):
    root = merge(
        a="amend: {actions.walk.choose.n: old where n > 1}",
        b="after: a\namend: {actions.walk.choose.n: old where n < 3}",
    )
    assert at(root, "actions/walk/choose") == ["n in (n in (1..3) where n > 1) where n < 3"]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("set: {length: 3}", "set: {length: 4}"),
        ("set: {length: 3}", "remove: options.length"),
        ("remove: actions.walk", "add: {actions.walk.require.x: y}"),
        ("replace: {define.near: x}", "amend: {define.near.is: old or y}"),
        ("amend: {define.near: old and x}", "amend: {define.near: old or y}"),
        ("amend: {define.near: old and x}", "amend: {define.near: old and y or z}"),
        ("amend: {define.near: old + 1}", "amend: {define.near: old + y except z}"),
        ("add: {define.new: x}", "add: {define.new: y}"),
        ("remove: actions.rest.do.sit", "add: {actions.rest.do.x after sit: y}"),
        ("remove: phases.start", "add: {phases.x after start: {}}"),
        ("replace: {flow.start: turn}", "add: {flow after start: turn}"),
        ("replace: {flow: [start, turn]}", "add: {phases.x after turn: {}}"),
    ],
)
def test_a_clash_names_both_places(merge, a, b):
    for first, second in ((a, b), (b, a)):
        found = refusal(merge, a=first, b=second)
        assert found.code == "variants-clash"
        assert [found.related[0][1].file[-6:], found.place.file[-6:]] == ["a.yaml", "b.yaml"]


@pytest.mark.parametrize(
    ("a", "b", "path", "expected"),
    [
        ("set: {length: 3}", "set: {length: 3}", "options/length/default", "3"),
        ("remove: actions.rest", "remove: actions.rest", "phases/turn/actions", ["walk"]),
        ("add: {zones.p: {}}", "add: {zones.p: {}, zones.q: {}}", "zones", {"p": {}, "q": {}}),
        ("amend: {players: old + 1}", "amend: {players: old+1}", "players", "(2) + 1"),
        ("amend: {players: old + 1}", "amend: {players: old + (3 - 1)}", "players", "((2) + 1) + (3 - 1)"),
        ("add: {flow: x}", "add: {flow: y}", "flow", ["start", {"repeat": ["turn"]}, "x", "y"]),
        ("after: [b, absent]\nset: {length: 3}", "set: {length: 4}", "options/length/default", "3"),
        ("of: b\nset: {length: 3}", "set: {length: 4}", "options/length/default", "3"),
        (
            "retire: [b/own, absent/other]",
            "examples: {own: {}}",
            "examples",
            {"walks": {"moves": ["walk 1"]}},
        ),
    ],
)
def test_variants_that_combine(merge, tmp_path, a, b, path, expected):
    assert at(merge(a=a, b=b), path) == expected


def test_variants_that_cannot(merge):
    assert refusal(merge, a="excludes: b", b="").code == "variants-exclude"
    assert refusal(merge, a="after: b", b="after: a").code == "variant-cycle"
    assert refusal(merge, a="of: b", b="of: a").code == "file-cycle"
    assert refusal(merge, a="of: frogger").code == "wrong-game"
    assert refusal(merge, a="of: froger").fix == "Did you mean 'frogger'?"


def test_examples_keep_the_defaults_of_their_own_file(merge):
    root = merge(
        a="set: {length: 4}\nexamples: {of-a: {}}",
        b="examples: {of-b: {}, own: {options: {length: 7}}}",
        c="of: a\nset: {length: 5}\nexamples: {of-c: {}}",
    )
    pinned = {name: rule.get("options", {}).get("length") for name, rule in at(root, "examples").items()}
    assert pinned == {"walks": "9", "of-a": "4", "of-b": "9", "own": "7", "of-c": None}


def test_a_variant_is_a_game_from_any_folder(tmp_path, monkeypatch):
    path = write(
        tmp_path, "my rules/short.yml", "ribbit: 1\nvariant: short\nof: frogger/advanced\nset: {frogs: 2}"
    )
    monkeypatch.chdir(path.parent)
    spec = read_spec("short.yml", ["courts"])
    assert (spec.game, spec.variants) == ("frogger", ("advanced", "courts", str(path)))
    assert [note.name for note in spec.notes] == ["advanced", "courts", "short", "Decktet"]
    assert len(spec.files) == 5
    monkeypatch.chdir(tmp_path)
    assert data(read_spec(spec.game, spec.variants).root) == data(spec.root)


def test_unknown_names_get_the_nearest():
    assert problems(read_spec, "king_frog")[0].fix == "Did you mean 'king-frog'?"
    assert problems(read_spec, "frogger", ["crocodile"])[0].fix == "Did you mean 'crocodiles'?"
    assert problems(read_spec, "frogger", ["king-frog/teams"])[0].code == "unknown-variant"


def test_the_library():
    assert bundled_games()["king-frog"].title == "King Frog"
    variants = bundled_variants("frogger")
    assert [name for name, note in variants.items() if not note.changes_rules] == ["refills"]
    assert all(note.text for note in variants.values())


def part(folder, name, text):
    write(folder, f"{name}.yaml", f"ribbit: 1\npart: {name}\n{text}\n")


def test_a_part_is_included_once(tmp_path, merge):
    part(tmp_path, "race/common", "zones: {pile: {}}")
    part(tmp_path, "race/left", "include: common\nzones: {left: {}}")
    write(tmp_path, "race/game.yaml", GAME + "include: [left, common.yaml]\n")
    part(tmp_path, "race/right", "include: common\nzones: {right: {}}")
    root = merge(a="include: ../right", b="include: ../right")
    assert list(at(root, "zones")) == ["pile", "left", "right"]
    assert root.get("include") is None


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("include: one", "file-cycle"),
        ("include: absent", "unknown-part"),
        ("include: .", "unknown-part"),
        ("define: {far: x}", "duplicate-key"),
        ("flow: [turn]", "unknown-key"),
    ],
)
def test_bad_parts(tmp_path, text, code):
    part(tmp_path, "one", text)
    assert problems(read_spec, write(tmp_path, "game.yaml", GAME + "include: one\n"))[0].code == code


def test_chains_and_growth_are_limited(tmp_path, merge):
    for n in range(limits.FILE_DEPTH + 2):
        part(tmp_path, f"p{n}", f"include: p{n + 1}")
    assert (
        problems(read_spec, write(tmp_path, "game.yaml", GAME + "include: p0\n"))[0].code == "chain-too-long"
    )
    growth = f"amend: {{players: {' + '.join(['old'] * 100)}}}"
    assert refusal(merge, a=growth, b=f"of: a\n{growth}", c=f"of: b\n{growth}").code == "rule-too-long"
    many = ", ".join(f"z{n}: {{}}" for n in range(limits.CHANGES + 1))
    assert refusal(merge, a=f"add: {{zones: {{{many}}}}}").code == "too-many-changes"
