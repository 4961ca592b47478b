"""The bundled variants: each shows its rule, all stack in any order, and a merged spec plays the same."""

import random
from fractions import Fraction
from itertools import combinations, permutations, product

import networkx as nx
import pytest
import yaml

import ribbit
from ribbit import resources
from ribbit.game.examples import run_examples
from ribbit.source.library import bundled_games, bundled_variants
from ribbit.source.spec import read_spec
from ribbit.source.writer import write_spec
from tiny import errors_of, play, texts

OFFICIAL = (
    "advanced",
    "crocodiles",
    "courts",
    "courts-for-pawns",
    "free-swim",
    "no-refills",
    "abstract-play",
)
COMBINATIONS = [each for size in range(len(OFFICIAL) + 1) for each in combinations(OFFICIAL, size)]
CHANGING = {
    game: [name for name, note in bundled_variants(game).items() if note.changes_rules]
    for game in bundled_games()
}
VARIANTS = [(game, name) for game, names in CHANGING.items() for name in names]


def share(cases, every):
    """Every so many cases run by default, and the others under `slow`."""
    return [
        pytest.param(*case, marks=[pytest.mark.slow] if index % every else [], id=" ".join(map(str, case)))
        for index, case in enumerate(cases)
    ]


def failures(game):
    results = run_examples(game)
    assert not all(result.skipped for result in results)
    return {result.name: result.problems[0].message for result in results if result.problems}


def stuck_states(graph):
    """Those from which no ending can be reached."""
    ends = [state for state in graph if state.outcome]
    return set(graph) - {state for layer in nx.bfs_layers(graph.reverse(copy=False), ends) for state in layer}


def written(*path):
    return yaml.load(resources.GAMES.joinpath(*path).read_text(encoding="utf-8"), yaml.BaseLoader)


def small_frogger(variants, *cards):
    """A path of the four Pawns, with a card dealt to each of two hands and to the pool."""
    options = {"path_cards": 4, "hand_size": 1, "pool_size": 1}
    deals = [f"deal {card}" for card in ("PMYK", "PVLY", "PMSL", "PSVK", *cards)]
    return play(ribbit.load("frogger", variants=variants, options=options), *deals)


@pytest.mark.parametrize("game", bundled_games())
def test_a_game_passes_its_examples_for_the_fewest_players_and_the_most(game):
    usual = ribbit.load(game)
    for players in {usual.player_counts[0], usual.player_counts[-1]}:
        assert failures(usual.with_settings(players)) == {}


@pytest.mark.parametrize(("game", "variant"), VARIANTS)
def test_a_variant_passes_its_examples(game, variant):
    assert failures(ribbit.load(game, variants=[variant])) == {}


# An example cannot name an action that is gone, so no-refills has a test of its own.
@pytest.mark.parametrize(("game", "variant"), [each for each in VARIANTS if "no-refills" not in each])
def test_a_variant_has_an_example_that_the_usual_rules_fail(game, variant, write):
    own, usual = (
        written(game, "variants", f"{variant}.yaml")["examples"],
        written(game, "game.yaml")["examples"],
    )
    bare = {"ribbit": 1, "variant": "bare", "of": str(game), "retire": list(usual), "examples": own}
    assert failures(ribbit.load(write(yaml.safe_dump(bare))))


@pytest.mark.parametrize(("variants", "players"), share(product(COMBINATIONS, range(2, 6)), 101))
def test_froggers_128_combinations_pass_their_examples(variants, players):
    assert failures(ribbit.load("frogger", players, variants)) == {}


def stacks():
    """All of a game's variants at once, then each pair that is not among Frogger's 128."""
    for game, names in CHANGING.items():
        if names:
            yield game, tuple(name for name in names if name != "own-colours")
            for pair in combinations(names, 2):
                if not set(pair) <= set(OFFICIAL) and pair != ("own-colours", "shuffled-pond"):
                    yield game, pair


@pytest.mark.parametrize(("game", "variants"), share(stacks(), 35))
def test_house_rules_stack_with_the_other_variants(game, variants):
    assert failures(ribbit.load(game, variants=variants)) == {}


@pytest.mark.parametrize("game", ["frogger", "king-frog"])
def test_the_order_of_variants_does_not_matter(game):
    rng, names = random.Random(3), [name for name in CHANGING[game] if name != "own-colours"]
    for size in (2, 4, 6, len(names)):
        chosen = rng.sample(names, size)
        orders = chosen, chosen[::-1], rng.sample(chosen, size)
        assert len({write_spec(read_spec(game, order).root) for order in orders}) == 1


@pytest.mark.parametrize("variants", [("free-swim", "abstract-play"), ("abstract-play", "free-swim")])
def test_free_swim_lifts_the_claim_rule_of_abstract_play(variants):
    state = small_frogger(variants, "2VL", "1V", "1M").apply("hop 2VL start cV")
    assert {"back cV bM 1M", "back cV bY 1M"} <= set(texts(state.moves()))


@pytest.mark.parametrize(("variants", "offered"), [([], True), (["no-refills"], False)])
def test_no_refills_takes_the_refill_away(variants, offered):
    state = small_frogger(variants, "2MK", "1V", "3MV").apply("hop 2MK start bM").apply("back bM start 3MV")
    assert ("refill" in texts(state.moves())) == offered


def test_refills_names_the_usual_rules():
    assert ribbit.load("frogger", variants=["refills"]) == ribbit.load("frogger")
    (conflict,) = errors_of("frogger", variants=["no-refills", "refills"])
    assert conflict.code == "variants-exclude"


@pytest.mark.parametrize(("game", "variant"), VARIANTS)
def test_a_merged_spec_loads_and_plays_the_same(game, variant, write):
    original = ribbit.load(game, variants=[variant])
    merged = ribbit.load(write(write_spec(original.spec.root)))
    assert merged.fingerprint == original.fingerprint
    rng, state, twin = random.Random(variant), original.initial_state(), merged.initial_state()
    for _ in range(150):
        assert (twin.to_move, twin.phase, twin.outcome) == (state.to_move, state.phase, state.outcome)
        if state.outcome or state.dead_end:
            break
        assert twin.chances() == state.chances()
        offered = [state.moves(seat) for seat in state.to_move]
        assert [twin.moves(seat) for seat in twin.to_move] == offered
        moves = texts(map(rng.choice, offered or [[move for move, _ in state.chances()]]))
        state, twin = state.apply(*moves), twin.apply(*moves)


def test_pocket_can_always_finish_and_uses_every_action():
    game = ribbit.load("frogger", variants=["pocket"])
    search = game.graph(max_states=30_000, engine="python")
    assert search.complete
    graph = search.to_networkx()
    made = {str(move).split()[0] for *_, moves in graph.edges(data="moves") for move in moves}
    assert made == {"deal", "hop", "back", "draw", "pass", "refill", "end"}
    assert not stuck_states(graph)


def test_last_cards_do_not_cancel_for_ever():
    game = ribbit.load("king-frog", variants=["cancel"], options={"top_card": 2})
    assert not stuck_states(game.graph(engine="python").to_networkx())


def test_as_printed_has_no_rule_for_three_going_out_together():
    settings = {"players": 3, "options": {"top_card": 1}}
    moves = "place 12", "join front", "join front", "play 1 & play 1 & play 1"
    assert play(ribbit.load("king-frog", **settings), *moves).outcome.ending == "crown"
    assert play(ribbit.load("king-frog", variants=["as-printed"], **settings), *moves).dead_end


def test_each_stretch_of_a_shuffled_pond_is_any_order_of_the_colours():
    game = ribbit.load("king-frog", variants=["shuffled-pond"])
    for order in permutations(["red", "blue", "yellow", "green"]):
        state, chance, colours = game.initial_state(), Fraction(1), [*order, *order[::-1], *order]
        for colour in colours:
            chance *= {str(move): odds for move, odds in state.chances()}[f"pick {colour}"]
            state = state.apply(f"pick {colour}")
        assert chance == Fraction(1, 24**3)
        pond = [state.evaluate(f"ring({tile}).lily") for tile in range(1, 16)]
        assert pond == ["ripple", *colours[:4], "wild", *colours[4:8], "wild", *colours[8:]]


def test_a_shuffled_pond_on_which_two_frogs_would_hop_for_ever_goes_to_the_crown():
    colours = ["red", "blue", "yellow", "green"]
    rounds = [
        " & ".join(f"play {card}" for card in cards)
        for cards in ["421", "143", "124", "332", "215", "225", "125"]
    ]
    opening = "place 14", "join front", "join back", *rounds
    pond = ["ripple", *colours, "wild", *colours, "wild", *colours]
    usual = play(ribbit.load("king-frog", 3, options={"pond": pond}), *opening)
    shuffled = play(
        ribbit.load("king-frog", 3, ["shuffled-pond"]), *(f"pick {c}" for c in colours * 3), *opening
    )

    def played_out(state):
        seen = []
        while state not in seen and not state.outcome:
            seen.append(state)
            (only_move,) = product(*map(state.moves, state.to_move))
            state = state.apply(*only_move)
        return state

    assert played_out(usual).outcome is None
    assert played_out(shuffled).outcome.ending == "crown"


def test_the_open_crown_shows_its_card_before_the_others_choose():
    game = ribbit.load("king-frog", players=3, variants=["open-crown"])
    state = play(game, "place 1", "join front", "join back")
    assert state.to_move == (2,)
    state = state.apply("play 4")
    assert state.to_move == (1, 3)
    assert state.view(1).cards("chosen", 2) == ["4"]


def test_teams_win_together_in_every_ending():
    game, rng = ribbit.load("king-frog", variants=["teams"]), random.Random(5)
    outcomes = set()
    for _ in range(150):
        state = game.initial_state()
        while not state.outcome:
            state = state.apply(*(rng.choice(state.moves(seat)) for seat in state.to_move))
        outcomes.add((state.outcome.ending, state.outcome.winners))
    assert outcomes == set(product(("lap", "last-left", "crown"), ((1, 3), (2, 4))))


def test_a_dealt_card_is_secret_and_a_claimed_one_is_not():
    state = small_frogger([], "2MK", "1V", "3MV")
    assert (state.view(1).cards("hand", 1), state.view(2).cards("hand", 1)) == (["2MK"], [None])
    assert set(state.view().cards("deck")) == {None}
    state = state.apply("hop 2MK start bM").apply("back bM start 3MV")
    assert (state.view(2).cards("hand", 1), state.view(2).cards("discards")) == (["3MV"], ["2MK"])


def test_being_asked_for_a_shield_does_not_show_who_holds_an_ace():
    def about_to_be_bounced(card):
        options = {"path_cards": 4, "hand_size": 2, "pool_size": 1}
        cards = "PMYK", "PVLY", "PMSL", "PSVK", "2MK", card, "NY", "2SY", "3MV"
        game = ribbit.load("frogger", variants=["shield"], options=options)
        return play(game, *(f"deal {each}" for each in cards), "hop 2MK start bM", "end", "hop NY start bY")

    with_ace, without = about_to_be_bounced("1V"), about_to_be_bounced("2VL")
    assert (texts(with_ace.moves(1)), texts(without.moves(1))) == (["shield 1V", "yield"], ["yield"])
    assert with_ace.view(2) == without.view(2)
