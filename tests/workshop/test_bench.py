import asyncio

import pytest

from ribbit.workshop.bench import Bench
from ribbit.workshop.draft import Draft

pytestmark = pytest.mark.slow

GAME = """\
ribbit: 1
game: Gems
players: 2
cards: {gem: {table: gems.csv, start: bag}}
zones: {bag: {}}
actions: {take: {choose: g in bag, do: remove g}}
phases: {turn: {by: players, actions: [take]}}
flow: [{repeat: [turn]}]
endings: {bare: {when: bag is empty}}
"""


async def until(condition):
    async with asyncio.timeout(120):
        while not condition():
            await asyncio.sleep(0.02)


def test_an_edit_ends_the_work_on_the_old_text_and_a_saved_sheet_begins_it_again(write):
    async def work():
        write("Name\nruby\n", "gems.csv")
        bench = Bench(Draft(write(GAME)))
        try:
            await until(lambda: bench.checking.result and not bench.checking.worker.busy)
            assert not any(flaw.fault for flaw in bench.flaws)
            old = bench.checking.worker._process._handle
            bench.search(600)
            bench.edit(GAME.replace("bag is empty", "count(bag) > 5"))
            assert bench.verdicts is None and bench.sound is None
            await until(lambda: not old.is_running())
            await until(lambda: "dead-end" in [flaw.diagnostic.code for flaw in bench.flaws])
            write("Name,Worth\nruby,2.5\n", "gems.csv")
            await until(lambda: bench.errors)
            assert "row 2, column B" in str(bench.errors[0]) and not bench.flaws
        finally:
            bench.close()

    asyncio.run(work())
