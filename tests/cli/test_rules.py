import json
import os
import subprocess
import sys

import ribbit
from ribbit.authoring import rules_page
from ribbit.game.examples import run_examples


def test_the_page_is_for_the_variants_and_options_given(cli):
    game = ribbit.load("frogger", variants=["crocodiles"], options={"frogs": 3})
    command = ("rules", "frogger", "--variant", "crocodiles", "--set", "frogs=3")
    assert cli(*command).out == json.loads(cli(*command, "--json").out)["markdown"] == rules_page(game)


def test_settings_become_the_merged_spec_s_defaults_and_its_examples_still_hold(cli, write):
    merged = ribbit.load(write(cli("rules", "king-frog", "--set", "top_card=2", "--spec").out))
    assert merged.options == ribbit.load("king-frog", options={"top_card": 2}).options
    assert not any(example.problems for example in run_examples(merged))


def test_a_bad_setting_prints_no_spec(cli):
    ran = cli("rules", "king-frog", "--set", "top_crad=2", "--spec")
    assert (ran.status, ran.out) == (2, "")
    assert "top_card" in ran.err


def test_a_redirected_spec_keeps_its_characters_in_any_locale():
    command = [sys.executable, "-m", "ribbit", "rules", "king-frog", "--spec"]
    ran = subprocess.run(command, env={**os.environ, "PYTHONIOENCODING": "ascii"}, capture_output=True)
    assert "♛" in ran.stdout.decode()
