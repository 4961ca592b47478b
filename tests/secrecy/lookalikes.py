"""Pairs of games that differ only in what a seat may not know, and all that Ribbit gives that seat."""

import pickle
import random
from typing import NamedTuple

import ribbit
from ribbit.adapters.history import Arena
from ribbit.bots import make_bot
from ribbit.display.board import draw_board
from ribbit.display.story import Passage, narrate
from ribbit.reference.expressions import refusal
from ribbit.reference.faults import Fault
from ribbit.scene.staging import scene_of
from secrecy.witness import Witness


class Lookalikes(NamedTuple):
    seat: int | None
    one: list[str]
    other: list[str]
    wrong_moves: list[str]  # that the same rule refuses in both


def _options(play):
    return [play.moves(player) for player in play.to_move] or [[text for text, _ in play.chances()]]


def _after(play, step):
    """None if the rules break down."""
    play = play.copy()
    try:
        play.play(*step)
    except Fault:
        return None
    return (
        play
        if play.status == "over" or (play.status in ("choice", "chance") and all(_options(play)))
        else None
    )


def find_lookalikes(game, seed, length, tries):
    """Plays at random, changes one step, and goes on as long as some seat notices nothing."""
    rng, steps = random.Random(seed), []
    try:
        plays = [Witness(game.ruleset)]
    except Fault:
        return
    while len(steps) < length and plays[-1].status in ("choice", "chance") and all(_options(plays[-1])):
        step = [rng.choice(options) for options in _options(plays[-1])]
        if not (play := _after(plays[-1], step)):
            break
        steps.append(step)
        plays.append(play)
    open_steps = [at for at in range(len(steps)) if any(len(each) > 1 for each in _options(plays[at]))]
    for changed in rng.sample(open_steps, min(tries, len(open_steps))):
        options, was = _options(plays[changed]), steps[changed]
        mover = rng.choice([at for at, each in enumerate(options) if len(each) > 1])
        now = rng.choice([each for each in options[mover] if each != was[mover]])
        made, play, last = steps[:changed], plays[changed], {}
        fooled, stop = list(play.notes), rng.choice((len(steps), rng.randint(changed + 1, len(steps))))
        for at in range(changed, stop):
            step = [*was[:mover], now, *was[mover + 1 :]] if at == changed else list(steps[at])
            for index, offered in enumerate(_options(play)[: len(step)]):
                if step[index] not in offered:  # the card that is gone has changed places with this one
                    words = [
                        was[mover].split()[-1] if w == now.split()[-1] else w for w in step[index].split()
                    ]
                    step[index] = " ".join(words) if " ".join(words) in offered else rng.choice(offered)
            if len(step) != len(_options(play)) or not (play := _after(play, step)):
                break
            made = [*made, step]
            fooled = [seat for seat in fooled if play.notes[seat] == plays[at + 1].notes[seat]]
            for seat in fooled:
                last[seat, seat in play.to_move] = made, play
            if not fooled:
                break
        for (seat, _), (made, play) in last.items():
            texts = ([" & ".join(step) for step in each] for each in (steps[: len(made)], made))
            yield Lookalikes(seat and seat.order + 1, *texts, _wrong_moves(plays[len(made)], play, seat, rng))


def _wrong_moves(one, other, seat, rng):
    found, things = ["nonsense"], one.components.things
    for name in [*one._pause.actions] * 2 if seat in one.to_move else ():
        action = one.ruleset.actions[name]
        kinds = [choice.local.type.kind for choice in action.choices]
        arguments = [
            rng.randrange(4) if kind == "number" else rng.choice(things.get(kind) or [None]) for kind in kinds
        ]
        try:
            causes = [refusal(action, arguments, play.context(seat)) for play in (one, other)]
        except Fault:
            continue
        if None not in arguments and all(causes) and causes[0].rule is causes[1].rule:
            found.append(" ".join([name, *(one.components.notation(each, seat) for each in arguments)]))
    return found


class Outputs:
    def __init__(self, game):
        self.game, self.table = game, Arena(game, 10_000)
        self.bots = [make_bot(name, game, "python") for name in ("search:6", "search:7", "greedy")]

    def of(self, moves, pair):
        seat, passages, history = pair.seat, [Passage.opening(self.game)], self.table.start
        for move in moves:
            passages.append(passages[-1].then(passages[-1].after.read(move)))
            history = history.after(passages[-1].moves)
        state = passages[-1].after
        view, asked = state.view(seat), seat in state.to_move
        return {
            "story": narrate(passages, seat, notes=True),
            "board": draw_board(state, seat).plain,
            "scene": scene_of(view),
            "view": (view.key, view.slots, view.position),
            "guess": pickle.dumps(view.guess(random.Random(1)).slots),
            "bot": asked and [str(bot(view, random.Random(bot.name))) for bot in self.bots],
            "refusals": asked and [_refusal(state, seat, move) for move in pair.wrong_moves],
            "information state": history.recall(seat),
            "tensor": self.table.encoding.tensor(view).tobytes(),
            "actions": asked and {number: str(move) for number, move in history.legal(seat).items()},
        }

    def leaks(self, pair):
        """The names of the outputs that differ."""
        one, other = (self.of(moves, pair) for moves in (pair.one, pair.other))
        return [name for name in one if one[name] != other[name]]


def _refusal(state, seat, move):
    try:
        return str(state.find(seat, move))
    except ribbit.MoveError as error:
        return [(each.message, each.fix, each.place) for each in error.diagnostics]
