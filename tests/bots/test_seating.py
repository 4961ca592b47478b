import random
import subprocess
import sys

import pytest

import ribbit
from bots.puzzles import NIM, PENNIES, choices
from ribbit.bots import BOTS, make_bot, read_bots, seat_bots


@pytest.fixture
def nim(write):
    return ribbit.load(write(NIM))


@pytest.mark.parametrize("name", ["random", "search:20", "search:0.01s", "search:.01s", "perfect"])
def test_each_bot_gives_a_legal_move(nim, name):
    view = nim.initial_state().view(1)
    assert make_bot(name, nim, "python")(view, random.Random(0)) in view.moves()


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("serch", "Did you mean 'search'"),
        ("", "random, action, greedy, search, perfect"),
        ("random:5", "takes no budget"),
        *(
            (f"search:{budget}", "search:2000")
            for budget in ("", "0", "0s", "-1", "1.5", "nans", "9" * 5000, "²")
        ),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_name_is_explained(nim, name, words):
    with pytest.raises(ribbit.SpecError, match=words):
        make_bot(name, nim)


def test_random_takes_every_move_and_repeats_for_a_seed(nim):
    bot, view = make_bot("random", nim), nim.initial_state().view(1)
    assert set(choices(bot, view, 30)) == {"take 1", "take 2", "take 3"}
    assert choices(bot, view) == choices(bot, view)


def test_perfect_finds_the_winning_move_and_mixes_where_it_must(nim, write):
    assert set(choices(make_bot("perfect", nim), nim.initial_state().view(1))) == {"take 2"}
    pennies = ribbit.load(write(PENNIES, "pennies.yaml"))
    made = choices(make_bot("perfect", pennies), pennies.initial_state().view(2), 200)
    assert set(made) == {"show 1", "show 2"} and 75 < made.count("show 1") < 125


@pytest.mark.parametrize("name", BOTS)
def test_a_bot_refuses_a_view_that_is_not_its_to_play(nim, name):
    bot = make_bot(name, nim, "python")
    with pytest.raises(ribbit.IllegalMove, match="has no move"):
        bot(nim.initial_state().view(2), random.Random(0))
    other = nim.with_settings(options={"sticks": 5})
    with pytest.raises(ribbit.SpecError, match="other rules"):
        bot(other.initial_state().view(1), random.Random(0))
    with pytest.raises(ribbit.SpecError, match="other rules"):
        seat_bots(bot, other)


def test_making_a_bot_loads_no_compiler_or_solver():
    script = (
        "import sys, ribbit, ribbit.bots; ribbit.bots.make_bot('search', ribbit.load('pig'));"
        "print(sorted({'cffi', 'numpy'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_a_seat_s_own_bot_overrides_the_one_for_all():
    assert read_bots(["2=perfect", "search:0.1s"], 3) == {1: "search:0.1s", 2: "perfect", 3: "search:0.1s"}
    assert read_bots(["2=search"], 3) == {2: "search"}
    assert read_bots(None, 3) == {}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["3=search"], "from 1 to 2"),
        (["0=search"], "from 1 to 2"),
        (["red=search"], "is no seat"),
        (["1=search", "1=random"], "Seat 1 is given both"),
        (["search", "random"], "All seats are given both"),
    ],
)
def test_bad_seating_is_explained(arguments, words):
    with pytest.raises(ribbit.SpecError, match=words):
        read_bots(arguments, 2)


def test_bots_are_seated_by_name_list_or_mapping(nim):
    first, second = seat_bots("search", nim)
    assert first is second
    assert [bot.name for bot in seat_bots({2: "search"}, nim)] == ["random", "search"]
    assert seat_bots([min, "random"], nim)[0] is min
    for wrong in (["search"], {3: "search"}, None, [1, 2]):
        with pytest.raises(ribbit.SpecError):
            seat_bots(wrong, nim)
