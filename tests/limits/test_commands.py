"""Odd rules that load must get through every command without a traceback."""

import io
import random

import pytest

from limits.fuzzing import generated_spec

COMMANDS = [
    "check game.yaml --engine python --max-states 150",
    "rules game.yaml",
    "graph game.yaml --engine python --max-states 30 --out game.dot",
    "simulate game.yaml --games 3 --max-moves 30 --engine python --threads 1 --bot 1=search:4 --seed 1",
    "odds game.yaml --engine python --max-states 300",
    "play game.yaml --debug --seed 1",
    "play game.yaml --seed 2 --bot 2=random",
]


@pytest.mark.parametrize("count", [4, pytest.param(120, marks=pytest.mark.slow)])
def test_generated_specs_go_through_every_command(cli, write, monkeypatch, count):
    statuses = set()
    for seed in range(count):
        write(generated_spec(random.Random(seed)))
        for command in COMMANDS:
            monkeypatch.setattr(
                "sys.stdin", io.StringIO("1\n2\ngo 1\n2\n1\n1\nlog\nundo\nrules go\nexample\n")
            )
            statuses.add(cli(*command.split()).status)
    assert 0 in statuses and statuses <= {0, 1, 2, 3}
