import pytest

import ribbit
from ribbit import limits

GAME = """
    ribbit: 1
    game: Duel
    players: 2
    words: {schools: [fire, water]}
    cards:
      spell: {table: %s, start: deck}
    zones: {deck: {}}
    actions: {wait: {}}
    phases: {turn: {by: players, actions: [wait]}}
    flow: [{repeat: [turn]}]
"""
WRITTEN = """{
        Fire-Ball: {mana_cost: 1200, kinds: [fire], instant: false, copies: 2},
        Éclair_2: {mana_cost: -5, kinds: [fire, water], instant: true, copies: 1},
        Kings-Ward: {instant: true, copies: 3}}"""
CLEAN = """\
Name,Mana Cost,Kinds,Instant,Copies
Fire Ball,1200,fire,FALSE,2
Éclair 2,-5,"fire, water",TRUE,1
King's Ward,,,TRUE,3
"""
GERMAN = CLEAN.replace(",", ";").replace('"fire; water"', "fire, water").replace("TRUE", "WAHR")
SAVED = {
    "clean": CLEAN.encode(),
    "excel": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "german": f"sep=;\n{GERMAN}".replace("FALSE", "FALSCH").replace("1200", "1200,00").encode("cp1252"),
    "unicode text": GERMAN.replace(";", "\t").encode("utf-16"),
    "titled": f"Spells,,,,\nCard,draft 3\n,,,,\n\n{CLEAN},,,,\n\n".encode(),
    "margins": "".join(f",{line},,\n,,\n" for line in CLEAN.splitlines()).encode(),
    "capitals": CLEAN.replace("Name,Mana Cost", " NAME , mana-cost:").replace("fire", "Fire").encode(),
    "other headings": CLEAN.replace("Name", "Spell").replace("Copies", "Qty").encode(),
    "typeset": CLEAN.replace("1200", "1\u202f200").replace("-5", "\u22125").replace("'", "\u2019").encode(),
    "scientific": CLEAN.replace("1200", "1.20E+03").replace(",,,", ",-,-,").encode(),
    "decomposed": CLEAN.replace("É", "E\u0301").replace("Ball", "Ball 🔥").encode(),
}


@pytest.fixture
def load(write, tmp_path):
    def load(content, *variants):
        (tmp_path / "spells.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return ribbit.load(write(GAME % "spells.csv"), variants=variants)

    return load


@pytest.mark.parametrize("way", SAVED)
def test_a_sheet_however_saved_gives_the_rules_that_its_cards_written_out_give(load, write, way):
    assert load(SAVED[way]).fingerprint == ribbit.load(write(GAME % WRITTEN, "written.yaml")).fingerprint


def test_values_are_rules_and_texts_are_not(load):
    told = load("Name,Cost,Effect\nFire Ball,1,Burns all that it meets.\n")
    assert told.fingerprint == load("Name,Cost\nFire Ball,1\n").fingerprint
    assert told.fingerprint != load("Name,Cost\nFire Ball,2\n").fingerprint
    hints = told.spec.root.get("display").get("Fire-Ball")
    assert [hints.get(key).text for key in ("name", "text")] == ["Fire Ball", "Burns all that it meets."]


@pytest.mark.parametrize(
    ("content", "where", "said"),
    [
        ("", "row 1, column A", "headed Name"),
        ("Title\n\nName,Cost\n", "row 3, column A", "no cards below"),
        ('Name,Cost\na,"1,500"\n', "row 2, column B", "a fraction, a large number or a list"),
        ("Name;Cost\n\na;1.500\n", "row 3, column B", "a fraction, a large number or a list"),
        (
            'Name,Text,Cost\na,"one\ntwo",1\nb,,2-Jan\n',
            "row 3, column C",
            "neither a whole number nor a word",
        ),
        ("Name,Cost\na,#REF!\n", "row 2, column B", "neither a whole number nor a word"),
        ("Name,Cost\na,1\nb,about 3\n", "row 3, column B", "holds numbers"),
        ("Name,Hue\na,Red\nb,red\n", "row 3, column B", "differ only in their capitals"),
        ("Name,On\na,TRUE\nb,FALSE\nc,2\n", "row 4, column B", "mixes TRUE or FALSE"),
        ("Name,Copies\na,many\n", "row 2, column B", "no number of copies"),
        ("Name,Cost\na,1\nA,2\n", "row 3, column A", "Two rows"),
        ("Name,Cost,COST\na,1,2\n", "row 1, column C", "Two columns"),
        ("Name,Cost\na,1,2\n", "row 2, column C", "no heading"),
        ("Name,Cost\n,1\n", "row 2, column A", "no name"),
        ("Name,Cost\na,1\nTotal,1\n", "row 3, column A", "a total"),
        ("Name,Cost\na,1\n\nDraft\n", "row 4, column A", "a card or a note"),
        ('Name,Cost\na,1\n"b,2\nc,3\n', "row 3, column A", "quotation marks"),
        ("Name,Cost\na,99999999999\n", "row 2, column B", "Numbers go up to"),
        ("Name\n" + "".join(f"c{n}\n" for n in range(2000)), "row 1026, column A", "at most 1,024 cards"),
        ("Name\n" + "," * 5 * limits.VALUES, "row 1, column A", "400,000 cells"),
        (b"PK\x03\x04", "row 1, column A", "export it as CSV"),
        ("Name\nЖилищный\n".encode("cp1251"), "row 1, column A", "UTF-8"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_an_error_names_the_row_the_column_and_the_cause(load, content, where, said):
    with pytest.raises(ribbit.SpecError) as raised:
        load(content)
    assert f"spells.csv, {where}: " in str(raised.value) and said in str(raised.value)


@pytest.mark.parametrize(("name", "said"), [("spell.csv", "mean 'spells.csv'"), ("spells.xlsx", "as CSV")])
def test_a_file_that_cannot_be_read_is_blamed_on_the_line_that_names_it(write, name, said):
    write(CLEAN, "spells.csv")
    with pytest.raises(ribbit.SpecError, match=said) as raised:
        ribbit.load(write(GAME % name))
    assert raised.value.diagnostics[0].place.line == 6


def test_a_variant_changes_a_row_or_brings_a_sheet_from_its_own_folder(load, write):
    write("Name,Weight\nanvil,9\n", "variants/items.csv")
    changes = "replace: {cards.spell.table.Fire-Ball.mana_cost: 7}\nadd: {cards.item: {table: items.csv}}\n"
    game = load(CLEAN, write(f"ribbit: 1\nvariant: v\nof: ../game.yaml\n{changes}", "variants/v.yaml"))
    assert game.initial_state().evaluate("anvil.weight + sum(s.mana_cost for s in spell)") == 9 + 14 - 5
    assert {path.name for path in game.spec.files} == {"game.yaml", "v.yaml", "spells.csv", "items.csv"}


def test_check_never_reads_a_spreadsheet_as_yaml(write):
    write("Name,Cost,Text\nWard,1,Once: block a spell: any one.\nBolt,2,[Hit: hard\n", "spells.csv")
    assert ribbit.check(ribbit.load(write(GAME % "spells.csv")), static=True)["names-used"]
