"""Follows OpenSpiel's random games with the bundled ones: the same legal moves, and the same result.

python tests/conformance/openspiel_games.py GAMES [NAME...]
"""

import random
import re
import sys
from collections import Counter

import pyspiel

import ribbit


class Pair:
    """One game, played in both."""

    def __init__(self, game, seed, name, **parameters):
        self.ours = game.initial_state()
        self.theirs = pyspiel.load_game(name, parameters).new_initial_state()
        self.rng, self.moves = random.Random(seed), 0

    def step(self):
        """Makes a random move in OpenSpiel. All its chances here are even."""
        action = self.rng.choice(self.theirs.legal_actions())
        self.theirs.apply_action(action)
        return action

    def play(self, *moves):
        self.ours = self.ours.apply(*moves)
        self.moves += len(moves)

    def offers(self, seat, moves):
        assert seat in self.ours.to_move, (seat, self.ours.to_move)
        ours = {str(move) for move in self.ours.moves(seat)}
        assert ours == set(moves), (ours - set(moves), set(moves) - ours)

    def follow(self, text):
        """One move, or one outcome of chance. `text` gives our name for an action of theirs."""
        if self.theirs.is_chance_node():
            chances = {str(move): float(chance) for move, chance in self.ours.chances()}
            assert chances == {text(action): chance for action, chance in self.theirs.chance_outcomes()}
        else:
            assert len(self.ours.to_move) == 1
            self.offers(self.theirs.current_player() + 1, map(text, self.theirs.legal_actions()))
        self.play(text(self.step()))

    def spaces(self, piece):
        """For each seat, the spaces of its pieces."""
        found = self.ours.position.pieces.items()
        return [Counter(map(str, spaces)) for (name, _), spaces in sorted(found) if name == piece]

    def same_winners(self):
        assert self.ours.outcome.winners == tuple(
            seat for seat, value in enumerate(self.theirs.returns(), 1) if value > 0
        )


def four_in_a_row(game, seed):
    pair = Pair(game, seed, "connect_four", **game.options)
    while not pair.theirs.is_terminal():
        pair.follow(lambda column: f"drop {column + 1}")
    pair.same_winners()
    return pair


def kalah(game, seed):
    pair = Pair(game, seed, "mancala")
    pits = ["player(2).store", *(f"player(1).pits({n})" for n in range(1, 7))]
    pits += ["player(1).store", *(f"player(2).pits({n})" for n in range(1, 7))]
    while not pair.theirs.is_terminal():
        pair.follow(lambda pit: f"sow {pit % 7}")
    assert [pair.ours.evaluate(f"{pit}.seeds") for pit in pits] == pair.theirs.observation_tensor(0)[:14]
    pair.same_winners()
    return pair


def ludo(game, seed):
    """OpenSpiel has a move for passing, where we just go on."""
    pair = Pair(game, seed, "maedn", players=game.players)

    def text(action):
        if action == 1:
            return "move yard1"
        gone = action - 2
        return f"move {(gate + gone) % 40 + 1}" if gone < 40 else f"move goal{gone - 39}"

    while not pair.theirs.is_terminal():
        if pair.theirs.is_chance_node():
            pair.follow(lambda face: f"roll {face + 1}")
        elif pair.theirs.legal_actions() == [0]:
            pair.step()
        else:
            gate = pair.theirs.current_player() * (20 if game.players == 2 else 10)
            pair.follow(text)
    pair.same_winners()
    return pair


def backgammon(game, seed):
    """An action of OpenSpiel's is two of our moves, and it lists them in either order."""
    pair = Pair(game, seed, "backgammon", scoring_type="full_scoring", max_player_turns=10_000)
    theirs = pair.theirs

    def texts(player, action):
        moves = [move for move in theirs.spiel_move_to_checker_moves(player, action) if move.pos != -1]
        return [f"move {'bar1' if move.pos == 100 else 24 - move.pos} {move.num}" for move in moves]

    def same_position():
        bar = re.search("Bar:(.*)", str(theirs))[1]
        for player, spaces in enumerate(pair.spaces("checker")):
            points = Counter({str(24 - point): theirs.board(player, point) for point in range(24)})
            points["bar1"] = bar.count("xo"[player])
            points["tray1"] = 15 - points.total()
            assert Counter({name.partition("@")[0]: n for name, n in spaces.items()}) == points

    while not theirs.is_terminal():
        if theirs.is_chance_node():
            opening = not theirs.history()
            same_position()
            actions, chances = zip(*theirs.chance_outcomes(), strict=True)
            theirs.apply_action(pair.rng.choices(actions, chances)[0])
            dice = re.search(r"Dice: (\d)(\d)", str(theirs)).groups()
            for die in sorted(dice, reverse=theirs.current_player() == 0) if opening else dice:
                pair.play(f"roll {die}")
            continue
        player = theirs.current_player()
        turns = {action: texts(player, action) for action in theirs.legal_actions()}
        made = turns[pair.step()]
        for done, move in enumerate(made):
            pair.offers(player + 1, [turn[done] for turn in turns.values() if turn[:done] == made[:done]])
            pair.play(move)
    same_position()
    assert list(pair.ours.outcome.scores) == theirs.returns()
    return pair


def card(action):
    return f"{[*range(2, 11), *'JQKA'][action // 4]}{'CDHS'[action % 4]}"


def deal(pair, players, cards):
    """OpenSpiel deals round the table, and we deal a hand at a time."""
    dealt = [pair.step() for _ in range(players * cards)]
    hands = [dealt[seat::players] for seat in range(players)]
    for hand in hands:
        for each in hand:
            pair.play(f"deal {card(each)}")
    return hands


def hearts(game, seed):
    """OpenSpiel passes one card at a time, and scores 26 more."""
    pair = Pair(game, seed, "hearts")
    way = ["nowhere", "left", "across", "right"][pair.step()]
    pair.play(f"pick {way}")
    deal(pair, 4, 13)
    if way != "nowhere":
        passes = []
        for seat in range(1, 5):
            moves = [str(move).split()[1:] for move in pair.ours.moves(seat)]
            assert len({frozenset(move) for move in moves}) == len(moves) == 286
            assert {each for move in moves for each in move} == set(map(card, pair.theirs.legal_actions()))
            chosen = {card(pair.step()) for _ in range(3)}
            passes += [" ".join(["pass", *move]) for move in moves if set(move) == chosen]
        pair.play(*passes)
    while not pair.theirs.is_terminal():
        pair.follow(lambda action: f"play {card(action)}")
    assert [26 + score for score in pair.ours.outcome.scores] == pair.theirs.returns()
    return pair


def crazy_eights(game, seed):
    """OpenSpiel draws lots for the deal, and charges for a number card by its place in the deck."""
    pair = Pair(game, seed, "crazy_eights", players=game.players)
    pair.theirs.apply_action(pair.theirs.legal_actions()[-1])  # the last seat deals
    deal(pair, game.players, 7 if game.players == 2 else 5)
    others = ["draw", "pass", "name clubs", "name diamonds", "name hearts", "name spades"]
    while not pair.theirs.is_terminal():
        if pair.theirs.is_chance_node():
            pair.follow(lambda action: f"deal {card(action)}")
        else:
            pair.follow(lambda action: f"play {card(action)}" if action < 52 else others[action - 52])
    places = {card(action): action for action in range(52)}
    for seat in range(game.players):
        hand = [places[each] for each in pair.ours.view(seat + 1).cards("hand", seat + 1)]
        numbers = [each for each in hand if each // 4 + 2 in (2, 3, 4, 5, 6, 7, 9, 10)]
        overcharged = sum(each - each // 4 for each in numbers)
        assert pair.ours.outcome.scores[seat] - overcharged == pair.theirs.returns()[seat]
        assert hand or pair.ours.outcome.winners == (seat + 1,)
    return pair


def leduc_poker(game, seed):
    pair = Pair(game, seed, "leduc_poker")
    while not pair.theirs.is_terminal():
        if pair.theirs.is_chance_node():
            pair.follow(lambda action: f"deal {'JQK'[action // 2]}-{'SH'[action % 2]}")
        else:
            pair.follow(["fold", "call", "raise"].__getitem__)
    assert list(pair.ours.outcome.scores) == pair.theirs.returns()
    return pair


SIZES = [(7, 6), (4, 4), (7, 6), (5, 9), (7, 6), (12, 4)]
SETTINGS = {
    "four-in-a-row": [{"options": {"columns": columns, "rows": rows}} for columns, rows in SIZES],
    "ludo": [{"players": players} for players in (2, 3, 4)],
    "crazy-eights": [{"players": players} for players in (2, 3, 4, 5)],
}
FOLLOWERS = {
    each.__name__.replace("_", "-"): each
    for each in (four_in_a_row, kalah, ludo, backgammon, hearts, crazy_eights, leduc_poker)
}


def follow(name, seeds, variants=()):
    """The games that were played. Each seed takes the next number of players, or size of board."""
    games = [ribbit.load(name, variants=variants, **each) for each in SETTINGS.get(name, [{}])]
    return [FOLLOWERS[name](games[seed % len(games)], seed) for seed in seeds]


if __name__ == "__main__":
    for name in sys.argv[2:] or FOLLOWERS:
        pairs = follow(name, range(int(sys.argv[1])))
        endings = dict(Counter(pair.ours.outcome.ending for pair in pairs))
        print(
            f"{name}: {len(pairs):,} games and {sum(pair.moves for pair in pairs):,} moves agree; {endings}"
        )
