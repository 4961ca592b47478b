"""What a visit shows, region by region. Until the end it reads only its own seat's scene and story."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from ribbit.authoring import rules_page
from ribbit.display.console import render
from ribbit.display.story import Line
from ribbit.errors import Diagnostic, plain
from ribbit.game.game import Game
from ribbit.game.record import Remark
from ribbit.phrases import capital, in_a_row, seats_named
from ribbit.scene.model import Scene
from ribbit.scene.staging import whole_scene
from ribbit.seats import all_seats
from ribbit.table.autosave import file_stem
from ribbit.table.status import heading, scores_told
from ribbit.web import tabletop
from ribbit.web.markup import Child, Node, button, el, from_markdown, qr_code
from ribbit.web.pointing import NO_MARKS, Pointer
from ribbit.web.room import LONGEST_REMARK, ROLL, Room
from ribbit.web.visit import LONGEST_MOVE, Visit

_RECENT = 8  # stretches of the story that are always in sight
_LONGEST_STORY = 2000  # stretches in the story's own sheet
_KINDS = {"player": "seat", "card": "card", "space": "space"}


def written(node: Child) -> str:
    return json.dumps(node or el("div"), separators=(",", ":"))


def regions(visit: Visit) -> dict[str, str]:
    """Each as JSON. What many pages have in common is made once."""
    visit.catch_up()
    room, seat, marks, replayed = visit.room, visit.seat, visit.pointer.marks, visit.replayed
    scene = (
        room.scene(seat) if replayed is None else room.kept(("replay", replayed), lambda: _replayed(visit))
    )

    marks = marks if replayed is None else NO_MARKS
    public = room.scene(None) if replayed is None else None
    same_boards = bool(scene and public and scene.boards == public.boards)

    def part(name: str, draw: Callable[[Scene], Node], is_public: bool = False) -> str:
        key = name, None if is_public else seat, replayed, marks, name == "boards" and visit.narrow
        return room.kept(key, lambda: written(draw(scene) if scene else None))

    return {
        "header": written(_header(visit)),
        "seats": part("seats", lambda scene: tabletop.seats(scene, marks, _seat_notes(visit))),
        "boards": part("boards", lambda scene: tabletop.boards(scene, marks, visit.narrow), same_boards),
        "own": part("own", lambda scene: tabletop.own(scene, marks)),
        "middle": part("middle", lambda scene: tabletop.middle(scene, marks)),
        "story": room.kept(("story", seat, replayed), lambda: written(_recent_story(visit))),
        "entry": written(_entry(visit)),
        "prompt": written(_prompt(visit, scene)),
        "sheet": written(_sheet(visit)),
    }


def _replayed(visit: Visit) -> Scene:
    assert visit.room.ended and visit.replayed is not None
    return replace(whole_scene(visit.room.match.timeline.passages[visit.replayed].after), offers=())


def _header(visit: Visit) -> Node:
    room, seat, hosting = visit.room, visit.seat, visit.hosting
    undoers = [] if room.ended else visit.voices
    who = f"You are seat {seat}" if seat else "Passing round" if visit.passing else "You are watching"
    tools = [
        button("Rules", "sheet:rules"),
        button("Hint", "hint", disabled=not visit.is_asked) if visit.voices and not room.ended else None,
        *(
            button(
                "Undo" if len(undoers) == 1 else f"Undo {each}",
                f"undo:{each}",
                disabled=not room.can_undo(each),
            )
            for each in undoers
        ),
        button("Remark", "sheet:remark"),
        button("Invite", "sheet:links") if hosting and hosting.links() else None,
        button("Games", "games") if hosting and hosting.choose_game else None,
    ]
    title, _, rest = plain(heading(room.match.game)).rpartition(f" for {room.match.game.players} player")
    return el(
        "header",
        el("div", el("h1", title), el("span.rb-sub", f"{who}{rest.removeprefix('s')}")),
        el("nav", *tools, aria_label="Tools"),
    )


def _seat_notes(visit: Visit) -> dict[int, str]:
    room, match, notes = visit.room, visit.room.match, {}
    live = visit.replayed is None and not room.fault and not room.ended
    for seat in all_seats(match.game.players):
        bot = match.bot_names.get(seat)
        doing = ""
        if live and (seat in match.state.to_move or seat in room.asked):
            doing = "has chosen" if seat in match.chosen else "thinking" if bot else "choosing"
        notes[seat] = ", ".join(filter(None, [bot and ("bot" if doing else f"{bot} bot"), doing]))
    return notes


def _lines(lines: Iterable[Line]) -> Iterator[Node]:
    return (el(f"p.rb-line-{line.kind}", plain(line.text)) for line in lines)


def _remarks(remarks: Iterable[Remark]) -> Iterator[Node]:
    return (el("p.rb-remark", plain(str(remark))) for remark in remarks)


def _recent_story(visit: Visit) -> Node:
    room, timeline = visit.room, visit.room.match.timeline
    if (now := visit.replayed) is None:
        told = [(index, lines) for index, lines in enumerate(room.story(visit.seat)) if lines][-_RECENT:]
        stretches = [el("div", *_lines(lines), key=index) for index, lines in told]
    else:
        start = next(filter(room.rests, range(now - 1, -1, -1)), -1) + 1
        remarks = (remark for remark in timeline.remarks if start <= remark.after <= now)
        stretches = [
            el(
                "div",
                *_lines(timeline.story(None, start=start, stop=now + 1, secrets=True)),
                *_remarks(remarks),
            )
        ]
    return el(
        "section.rb-story",
        el("div.rb-caption", el("h2", "What happened"), button("Whole story", "sheet:story", "rb-quiet")),
        el("div.rb-scroll", el("div", *stretches, role="log"), tabindex=0, aria_label="Story", role="group"),
    )


def _entry(visit: Visit) -> Child:
    if not visit.voices:
        return None
    example = visit.pointer.offers[0].text if visit.pointer.offers else ""
    box = el(
        "input",
        type="text",
        name="text",
        maxlength=LONGEST_MOVE,
        placeholder=example and f"such as {example}",
        autocomplete="off",
        autocapitalize="none",
        spellcheck="false",
    )
    return el(
        "form.rb-entry",
        el("label", "Move", box),
        el("button", "Go", type="submit"),
        data_send="type",
        key=visit.seat or 0,
    )


def _report(diagnostic: Diagnostic, label: str) -> Node:
    return el("pre.rb-report", render(diagnostic, label).plain, tabindex=0)


def _said(said: Diagnostic | str) -> Node:
    if isinstance(said, str):
        return el("p", said)
    return el("p", el("b", plain(said.message.replace("`", ""))), " ", plain(said.fix.replace("`", "")))


def _prompt(visit: Visit, scene: Scene | None) -> Node:
    room = visit.room
    status, detail, buttons = _situation(visit, scene)
    unsaved = room.match.unsaved and "This game is not being saved."
    unsaved += f" {room.match.unsaved}." if unsaved and visit.hosting else ""
    reports = [_report(warning, "warning") for warning in room.warnings]
    return el(
        f"section.rb-prompt.{'rb-yours' * visit.is_asked}.{'rb-cover' * bool(visit.covered_for)}"
        f".{'rb-end' * (room.ended and visit.replayed is None)}",
        *reports,
        _report(room.fault, "fault") if room.fault else None,
        el("div.rb-said", *map(_said, filter(None, [unsaved, room.notice, *visit.said])), role="alert"),
        _undo_request(visit),
        el(
            "div.rb-ask",
            el(
                "div",
                el("h2", status),
                el("p", detail) if detail and isinstance(detail, str) else detail,
                role="status",
            ),
            el("div.rb-buttons", *buttons),
        ),
        data_ticket=visit.ticket,
        aria_label="Your turn and the game's state",
    )


def _undo_request(visit: Visit) -> Child:
    if not (request := visit.room.request):
        return None
    mine, waiting = [seat for seat in visit.voices if seat in request.waiting], sorted(request.waiting)
    words = (
        f"Seat {request.seat} asks to take back their last move. Waiting for {seats_named(waiting)} to agree."
    )
    buttons = [button(f"Seat {seat} agrees" if visit.passing else "Agree", f"agree:{seat}") for seat in mine]
    if refuser := next(iter(mine), request.seat if request.seat in visit.voices else None):
        buttons.append(button("Play on", f"refuse:{refuser}"))
    return el("div.rb-ask.rb-request", el("p", words, role="alert"), el("div.rb-buttons", *buttons))


def _situation(visit: Visit, scene: Scene | None) -> tuple[str, Child, list[Node]]:
    """A headline, a line of detail, and the buttons."""
    room, match = visit.room, visit.room.match
    if room.fault:
        kept = "The game is kept. Undo the last move, or mend the rules and run: ribbit table --resume"
        return "The rules cannot go on from here", kept, []
    if room.ended:
        return _ending(visit)
    if seat := visit.covered_for:
        return (
            f"Pass the device to seat {seat}",
            "The others should look away.",
            [button(f"I am seat {seat}", f"lift:{seat}", "rb-main")],
        )
    phase = f" ({scene.phase.title})" if scene and scene.phase and scene.phase.title != "turn" else ""
    if visit.is_asked:
        who = f"Seat {visit.seat}, your turn" if visit.passing else "Your turn"
        if not match.state.to_move:
            return who, "", [button("Roll", ROLL, "rb-main", data_open="")]
        return who + phase, instruction(visit.pointer, visit.narrow), choices(visit.pointer)
    waiting = (
        room.asked if match.paced else [seat for seat in match.state.to_move if seat not in match.chosen]
    )
    chosen = match.chosen.get(visit.seat or 0)
    detail = f"You chose {chosen}. Undo takes it back." if chosen else ""
    return f"Waiting for {seats_named(waiting)}{phase}" if waiting else "Chance falls", detail, []


def instruction(pointer: Pointer, short: bool) -> Child:
    """What to do next, and the action's rule. If `short`, the rule is folded, to leave the cards in sight."""
    wanted: dict[str, dict[str, None]] = {}  # for each action, the kinds of thing that it wants pointed at
    for option in pointer.options.values():
        for offer in option.offers:
            if option.pick and not option.label:
                kind = _KINDS.get(option.pick.value.kind, offer.choices[pointer.depth].name)
                wanted.setdefault(offer.action.title, {})[kind] = None
    sentences = [f"To {name}, pick a marked {in_a_row(kinds, 'or')}." for name, kinds in wanted.items()]
    sets = [offer.choices[pointer.depth] for offer in pointer.remaining if len(offer.choices) > pointer.depth]
    if len(sizes := {len(choice.picks) for choice in sets if choice.is_set}) == 1 and max(sizes) > 1:
        sentences.append(f"It takes {max(sizes)} in all.")
    if so_far := ", ".join(pick.value.look.title for pick in pointer.picks):
        sentences.insert(0, f"Picked: {so_far}.")
    helps = {offer.help.strip() for offer in pointer.remaining}
    todo, rule = " ".join(sentences), "".join(helps) if len(helps) == 1 else ""
    if short and todo and rule:
        return el("details.rb-rule", el("summary", f"{todo} ", el("u", "The rule")), el("p", rule))
    return el("p", f"{todo} {rule}".strip()) if todo or rule else None


def choices(pointer: Pointer) -> list[Node]:
    buttons = [
        button(option.label, deed, "rb-main", data_open="", title=option.offers[0].help or None)
        for deed, option in pointer.options.items()
        if option.label
    ]
    return buttons + ([button("Unpick", "back"), button("Cancel", "cancel")] if pointer.begun else [])


def _ending(visit: Visit) -> tuple[str, str, list[Node]]:
    match, outcome = visit.room.match, visit.room.match.outcome
    if (now := visit.replayed) is not None:
        last = len(match.timeline)
        at_first = not any(map(visit.room.rests, range(now)))
        steps = [("First", "first", at_first), ("Previous", "back", at_first)]
        steps += [("Next", "next", now == last), ("Last", "last", now == last), ("Close", "close", False)]
        buttons = [button(label, f"replay:{way}", disabled=off) for label, way, off in steps]
        return f"Replay: after move {now} of {last}", "Every secret is shown.", buttons
    buttons = [button("Rematch", "rematch", "rb-main")] if visit.seat or visit.hosting else []
    record = visit.room.kept("record", lambda: str(match.timeline.record()))
    buttons += [
        button("Replay", "replay:first"),
        el(
            "button",
            "Save the record",
            type="button",
            data_file=f"{file_stem(match.game)}.yaml",
            data_text=record,
        ),
    ]
    if not outcome:
        return f"The game was stopped after {len(match.timeline):,} moves without an end", "", buttons
    winners = outcome.winners
    who = (
        "Nobody"
        if not winners
        else f"Seat {winners[0]}"
        if len(winners) == 1
        else f"Each of {seats_named(winners)}"
    )
    ending = match.game.rules.endings[outcome.ending]
    why = " ".join((ending.text or ending.ruling).split()) or f"The ending is {outcome.ending}."
    scores = "; ".join(scores_told(outcome))
    detail = f"{plain(why)} {capital(scores)}{'.' * bool(scores)} The seed was {match.timeline.seed}."
    return f"{who} wins{'. Well played!' * (visit.seat in winners and not visit.passing)}", detail, buttons


@lru_cache(maxsize=2)
def _rules(spec: object, game: Game) -> Node:
    """`spec` is part of the key, since games that differ only in their texts are equal."""
    return from_markdown(rules_page(game))


def _sheet(visit: Visit) -> Child:
    room, game = visit.room, visit.room.match.game
    body: list[Child]
    if visit.sheet == "rules":
        title, body = "Rules", [_rules(game.spec.root, game)]
    elif visit.sheet == "story":
        title, body = "The story so far", _whole_story(room, visit.seat)
    elif visit.sheet == "remark":
        box = el("textarea", name="text", maxlength=LONGEST_REMARK, rows=4, required=True, autofocus=True)
        note = "It is pinned to this point of the game, and saved in the record. Others see it at the end."
        form = el("form", el("label", "Your remark", box), el("button.rb-main", "Pin it"), data_send="remark")
        title, body = "A remark for the designer", [el("p", note), form]
    elif visit.sheet == "links":
        title, body = "Who plays where?", _links(visit)
    else:
        return None
    top = el("div.rb-caption", el("h2", title), button("Close", "sheet:"))
    return el("div", el("dialog", top, *body, aria_label=title, key=visit.sheet))


def _whole_story(room: Room, seat: int | None) -> list[Child]:
    remarks = [each for each in room.match.timeline.remarks if room.ended or (seat and each.seat == seat)]
    lines = (line for stretch in room.story(seat)[-_LONGEST_STORY:] for line in stretch)
    return [el("div", *_lines(lines)), el("h3", "Remarks") if remarks else None, *_remarks(remarks)]


def _links(visit: Visit) -> list[Child]:
    assert visit.hosting
    cards = (
        el(
            "div.rb-link",
            el("h3", whom),
            qr_code(link, f"QR code of the link for {whom}"),
            el("a", link, href=link, target="_blank", rel="noreferrer"),
        )
        for whom, link in visit.hosting.links().items()
    )
    reach = "These links open only on this computer. For phones, start the table with --share."
    one_device = [
        el("h3", "On this device"),
        button("Stop passing it round", "pass:no")
        if visit.passing
        else button("Pass it round", "pass:yes", "rb-main"),
        el("h3", "Or each on their own"),
    ]
    return [
        *(one_device if len(visit.room.match.people) > 1 else []),
        el(
            "p",
            "Give each link to one person: it shows that seat's secrets. ",
            None if visit.hosting.shared else reach,
        ),
        el("div.rb-links", *cards),
    ]
