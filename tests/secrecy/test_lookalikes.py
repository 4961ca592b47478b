"""Two games that differ only in what a seat may not know give that seat the very same output."""

import io
from pathlib import Path

import pytest

import ribbit
from crosscheck import specs
from ribbit.game import events, guessing, observe, secret_flow, secrets, view
from ribbit.game.game import load_text
from ribbit.source.library import bundled_games
from secrecy import games
from secrecy.lookalikes import Outputs, find_lookalikes

TRIALS = Path(__file__).parents[3] / "shared" / "trials"
WITH_SECRETS = ["cartagena", "crazy-eights", "hearts", "leduc", "love-letter", "no-thanks"]


def leaks(game, seeds, length=40, tries=4):
    """How many pairs were compared, and each with the outputs that differ."""
    outputs = Outputs(game)
    pairs = [pair for seed in seeds for pair in find_lookalikes(game, seed, length, tries)]
    return len(pairs), [(found, pair) for pair in pairs if (found := outputs.leaks(pair))]


@pytest.mark.parametrize("text", games.ALL.values(), ids=games.ALL)
@pytest.mark.parametrize("seeds", [range(1), pytest.param(range(1, 6), marks=pytest.mark.slow)])
def test_small_games(text, seeds):
    compared, found = leaks(load_text(text), seeds, length=14)
    assert compared and not found


@pytest.mark.slow
@pytest.mark.parametrize("name", bundled_games())
def test_bundled_games(name):
    game = ribbit.load(name)
    compared, found = leaks(game, range(8), length=70, tries=3) if game.secrets.any else (0, [])
    # Where all is chosen at once and shown at once, no two games look alike.
    assert not found and (compared or not game.secrets.any or name in ("king-frog", "goofspiel"))


@pytest.mark.slow
@pytest.mark.skipif(not TRIALS.is_dir(), reason="the trial games in ../shared are absent")
@pytest.mark.parametrize("path", sorted(TRIALS.glob("*.yaml")), ids=lambda path: path.stem)
def test_trial_games(path):
    game = ribbit.load(path)
    compared, found = leaks(game, range(2), length=70, tries=3) if game.secrets.any else (0, [])
    assert not found and (compared or path.stem not in WITH_SECRETS)


@pytest.mark.parametrize("seeds", [range(5), pytest.param(range(5, 80), marks=pytest.mark.slow)])
def test_generated_specs(seeds):
    compared = 0
    for spec, game in specs.games(seeds):
        try:
            count, found = leaks(game, range(2), length=12) if game.secrets.any else (0, [])
        except ribbit.RuleFault:  # as play begins
            continue
        compared += count
        assert not found, spec.text
    assert compared >= len(seeds) // 2


@pytest.mark.parametrize("name", ["picked", "forked", "pending", "face_down", "blind_draw", "fog"])
def test_the_terminal(name, write, cli, monkeypatch):
    path = write(games.ALL[name])
    game = ribbit.load(path)
    pairs = [pair for seed in range(4) for pair in find_lookalikes(game, seed, 8, 4)]
    pair = next(each for each in pairs if each.seat in ribbit.Record(game, tuple(each.one)).replay().to_move)
    bots = [f"--bot={seat}=random" for seat in range(1, game.players + 1) if seat != pair.seat]
    screens = []
    for moves in (pair.one, pair.other):
        ribbit.Record(game, tuple(moves)).save(path.with_name("game.rec"), overwrite=True)
        typed = [
            "log",
            "board",
            "moves",
            "hint search:20",
            *(line for move in pair.wrong_moves for line in (move, "why")),
            "quit",
        ]
        monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(typed) + "\n"))
        screens.append(cli("play", path, "--load", "game.rec", "--seed", 1, *bots))
    assert screens[0] == screens[1] and screens[0].status == 0 and "your move" in screens[0].out


@pytest.mark.parametrize("name", ["picked", "forked", "pending", "copies", "fog"])
def test_openspiel_and_pettingzoo(name):
    pytest.importorskip("pyspiel")
    from ribbit.adapters import openspiel_game, pettingzoo_env

    game = load_text(games.ALL[name])
    spiel, env = openspiel_game(game), pettingzoo_env(game)

    def given(moves, seat):
        state, agent = spiel.new_initial_state(), f"player_{seat - 1}"
        for move in moves:
            state._take([each.choice for each in state.played.state.read(move)])
        env._history, env._foregone = state.played, None
        env._select()
        strings = state.information_state_string(seat - 1), state.observation_string(seat - 1)
        arrays = [each.tobytes() for each in env.observe(agent).values()]
        return strings, state.observation_tensor(seat - 1), arrays, env.moves(agent)

    pairs = [pair for seed in range(3) for pair in find_lookalikes(game, seed, 8, 4) if pair.seat]
    assert pairs and all(given(each.one, each.seat) == given(each.other, each.seat) for each in pairs)


def _all_temporaries_are_public(patch):
    patch.setattr(secret_flow.SecretFlow, "_label", lambda *_: 0)


def _the_point_is_public(patch):
    secrecy = secret_flow.SecretFlow._secrecy
    patch.setattr(secret_flow.SecretFlow, "_secrecy", lambda *given: secrecy(*given)._replace(uncertain=0))


def _a_move_names_its_card(patch):
    patch.setattr(events.Transition, "_who_sees", lambda *_: secrets.EVERYONE)


def _a_set_is_heard_in_order(patch):
    patch.setattr(secrets, "chosen_sets", lambda _: [])


def _a_known_card_is_seen_to_go(patch):
    patch.setattr(observe, "_mix", lambda *_: None)


def _copies_are_told_apart(patch):
    made = secrets.Secrets.__init__

    def init(self, *given):
        made(self, *given)
        self.has_copies = False

    patch.setattr(secrets.Secrets, "__init__", init)


def _only_choices_are_secret(patch):
    moved = events.Transition._moved

    def with_its_name(self, seat, choice, happened):
        return moved(self, seat, choice, happened)._replace(instead=events.Moved(seat, choice[0], None))

    patch.setattr(events.Transition, "_moved", with_its_name)


def _guesses_begin_from_the_true_state(patch):
    made = view.View.__init__

    def init(self, state, seat):
        made(self, state, seat)
        self.guesser.truth = state

    patch.setattr(view.View, "__init__", init)
    patch.setattr(guessing.Guesser, "many", lambda self, *_: [self.truth.slots])


@pytest.mark.parametrize(
    ("fault", "name", "shows_in"),
    [
        (_all_temporaries_are_public, "picked", "tensor"),
        (_all_temporaries_are_public, "pending", "view"),
        (_the_point_is_public, "forked", "information state"),
        (_a_move_names_its_card, "face_down", "story"),
        (_a_set_is_heard_in_order, "half_seen", "story"),
        (_a_known_card_is_seen_to_go, "blind_draw", "board"),
        (_copies_are_told_apart, "copies", "view"),
        (_only_choices_are_secret, "fog", "story"),
        (_guesses_begin_from_the_true_state, "picked", "bot"),
    ],
)
def test_each_old_fault_is_caught_when_it_is_put_back(monkeypatch, fault, name, shows_in):
    fault(monkeypatch)
    game = load_text(games.ALL[name])
    outputs, pairs = Outputs(game), (pair for seed in range(8) for pair in find_lookalikes(game, seed, 8, 4))
    assert any(shows_in in outputs.leaks(pair) for pair in pairs)
