import pytest

from ribbit import Move
from ribbit.repl.menu import Menu

HOPS = [
    f"hop {card} {here} {there}"
    for card in ("8YK", "8MS", "1V")
    for here in ("bK", "cV")
    for there in ("eY", "fM", "home")
]
TURN = [*HOPS, "back cV bM", "back cV bM 1Y", "end"]


def menu(texts, names=(), flat=False):
    return Menu([Move(text, 1, (index,)) for index, text in enumerate(texts)], set(names), flat)


def fitting(menu, text):
    return [move.text for move in menu.fitting(text)]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("HOP  8yk bk EY", ["hop 8YK bK eY"]),
        ("h 8m c h", ["hop 8MS cV home"]),
        ("1v b f", ["hop 1V bK fM"]),
        ("h 1 b f", ["hop 1V bK fM"]),
        ("e", ["end"]),
        ("back cv bm", ["back cV bM"]),
        ("b", ["back cV bM", "back cV bM 1Y"]),
        ("hop 9", []),
        ("0", []),
        ("9" * 5000, []),
        ("²", []),
    ],
)
def test_a_move_is_found_by_its_beginning(typed, meant):
    assert fitting(menu(TURN), typed) == meant


def test_a_whole_name_is_never_taken_for_the_beginning_of_another():
    assert fitting(menu(["bid 10", "bid 2"]), "bid 1") == []
    assert fitting(menu(["go redwood", "go x"], {"red"}), "go red") == []
    assert fitting(menu(["go aB", "go Ab"]), "go Ab") == ["go Ab"]
    assert len(fitting(menu(["go aB", "go Ab"]), "go ab")) == 2


def test_moves_that_differ_in_a_number_go_by_that_number():
    bids = menu(["bid 2", "bid 4", "bid 5"])
    assert bids.numbers == [2, 4, 5]
    assert [fitting(bids, number) for number in "1234"] == [["bid 2"], ["bid 2"], [], ["bid 4"]]


def test_a_long_list_is_grouped_and_narrowed():
    turn = menu(TURN)
    assert [str(entry) for entry in turn.entries][-3:] == ["hop 1V cV ... (3)", "back cV bM ... (2)", "end"]
    turn.narrow(turn.fitting("2"))
    assert turn.begun == ("hop", "8YK", "cV")
    assert [fitting(turn, text) for text in ("3", "f", "end")] == [
        ["hop 8YK cV home"],
        ["hop 8YK cV fM"],
        ["end"],
    ]
    turn.widen(flat=True)
    assert [str(entry) for entry in turn.entries] == TURN


def test_numbers_alone_reach_every_move():
    def reached(path):
        turn = menu(TURN)
        for number in path:
            if len(found := turn.fitting(str(number))) == 1:
                return [found[0].text]
            turn.narrow(found)
        return [text for number in turn.numbers for text in reached([*path, number])]

    assert reached([]) == TURN


def test_completion_and_spelling_out():
    turn = menu(TURN)
    assert turn.next_words("") == ["hop", "back", "end"]
    assert turn.next_words("h 8") == ["8YK", "8MS"]
    assert turn.next_words("back cv bm ") == ["1Y"]
    assert turn.spelt_out("b cv bm 9LK") == "back cV bM 9LK"


def test_a_long_list_that_cannot_be_grouped_is_summed_up_until_it_is_asked_for():
    long = menu([f"give {a} {b}" for a in "ABCDEFGHIJKL" for b in "ABCDEFGHIJKL" if a < b], flat=True)
    assert long.too_long and long.words_by_action() == {"give": list("ABCDEFGHIJKL")}
    long.widen(flat=True)
    assert not long.too_long and len(long.entries) == 66
