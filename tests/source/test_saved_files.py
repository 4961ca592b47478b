"""Whole specs as people save and name them give the same game as the clean files."""

import codecs
import re
import unicodedata

import pytest
import yaml

import ribbit
from ribbit import resources
from ribbit.game.examples import run_examples
from tiny import play, texts

GAME = (resources.GAMES / "ur" / "game.yaml").read_text(encoding="utf-8")
VARIANT = """\
ribbit: 1
variant: glück
of: "../My Games/alte Spiele.yml"
include: [Würfel]
add:
  actions.zurück after move:
    choose: stelle in spaces of my.stones except [start, home]
    do: |
      if true:
        move my.stone from stelle to start
"""
PART = "ribbit: 1\npart: Würfel\ndice:\n  würfel: {sides: 6}\n"


def restyled(text, **style):
    return yaml.safe_dump(yaml.load(text, yaml.BaseLoader), sort_keys=False, **style).encode()


SAVED = {
    "marked": lambda text: codecs.BOM_UTF8 + text.encode(),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "trailing blanks": lambda text: text.replace("\n", "  \n").encode() + b"\n \n",
    "no last newline": lambda text: text.rstrip().encode(),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text).encode(),
    "wide indents": lambda text: re.sub(r"(?m)^ +(?! |- )", lambda indent: indent[0] * 2, text).encode(),
    "document marks": lambda text: f"%YAML 1.2\n---\n{text}...\n".encode(),
    "flow style": lambda text: restyled(text, default_flow_style=True),
    "block style": lambda text: restyled(text, default_flow_style=False, width=30),
    "all quoted": lambda text: restyled(text, default_style='"'),
}


def load_saved(folder, save):
    files = {
        "My Games/alte Spiele.yml": GAME,
        "house rules/glück.yaml": VARIANT,
        "house rules/Würfel.yml": PART,
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(save(text))
    return ribbit.load(folder / "house rules" / "glück.yaml")


@pytest.mark.parametrize("how", SAVED)
def test_a_game_a_variant_and_a_part_mean_the_same_however_saved(tmp_path, how):
    clean, saved = load_saved(tmp_path / "clean", str.encode), load_saved(tmp_path / "saved", SAVED[how])
    assert saved == clean
    assert "zurück" in saved.rules.actions
    assert not any(result.problems for result in run_examples(saved))


def test_names_need_not_be_english(write):
    game = write("""
        ribbit: 1
        game: Лягушки
        players: 1
        words: {стороны: [влево, вправо]}
        counters: {点数: {range: 0..2}}
        actions:
          прыжок: {choose: куда in стороны, do: add 1 to 点数}
        phases:
          ход: {by: players, actions: [прыжок]}
        flow: [{repeat: [ход]}]
        endings:
          конец: {when: 点数 == 2, winner: players}
    """)
    state = play(ribbit.load(game), "прыжок влево")
    assert texts(state.moves()) == ["прыжок влево", "прыжок вправо"]
    assert state.apply("прыжок вправо").outcome.ending == "конец"


def test_anchors_and_merge_keys_mean_what_they_stand_for(write):
    head = "ribbit: 1\nvariant: piles\nof: ur\nadd:\n"
    short = "  zones.left: &pile {each: player, seen_by: owner}\n  zones.right: {<<: *pile, seen_by: all}\n"
    long = "  zones.left: {each: player, seen_by: owner}\n  zones.right: {each: player, seen_by: all}\n"
    assert ribbit.load(write(head + short, "short.yaml")) == ribbit.load(write(head + long, "long.yaml"))
