"""The package as users get it, away from the checkout."""

import json
import os
import subprocess
import sys
import urllib.request

import pytest

from docs.pages import ROOT
from ribbit.cli.app import COMMANDS


def ribbit(*arguments, env=None, **settings):
    command = [sys.executable, "-m", "ribbit", *arguments]
    environment = os.environ | (env or {})
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=environment, **settings)


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_plays_checks_and_serves(source, tmp_path):
    def pip(*arguments):
        subprocess.run([sys.executable, "-m", "pip", "-q", *map(str, arguments), "--no-deps"], check=True)

    if source == "wheel":
        pip("wheel", ROOT, "--wheel-dir", tmp_path)
        (package,) = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this is not a git checkout")
    site, empty = tmp_path / "site", tmp_path / "empty"
    pip("install", package, "--target", site)
    empty.mkdir()
    there = {"cwd": empty, "env": {"PYTHONPATH": str(site), "RIBBIT_CACHE": str(tmp_path / "cache")}}
    where = [sys.executable, "-c", "from ribbit import resources; print(resources.SPEC)"]
    assert str(site) in subprocess.check_output(where, cwd=empty, env=os.environ | there["env"], text=True)
    assert ribbit("new", "mine", "--of", "pig", **there).returncode == 0
    assert (empty / "ribbit.schema.json").is_file()
    assert "wins" in ribbit("play", "frogger", "--bot", "1=search:50", "--bot", "2=search:50", **there).stdout
    assert ribbit("check", "king-frog", "--players", "2", **there).returncode == 0
    assert "ribbit-record" in ribbit("reach", "king-frog", "--ending", "lap", "--json", **there).stdout
    for arguments in ["table", "frogger"], ["workshop", "mine.yaml"]:
        command = [sys.executable, "-m", "ribbit", *arguments, "--no-open", "--port", "0", "--json"]
        with subprocess.Popen(
            command, cwd=empty, env=os.environ | there["env"], stdout=subprocess.PIPE
        ) as server:
            try:
                direct = urllib.request.build_opener(
                    urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
                )
                page = direct.open(json.loads(server.stdout.readline())["url"]).read().decode()
            finally:
                server.terminate()
        assert ("Frogger" if "frogger" in arguments else "variant: mine") in page


def test_the_version(cli):
    assert cli("--version").out.startswith("ribbit 1.")


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_s_help_has_an_example(cli, command):
    ran = cli(command, "--help")
    assert ran.status == 0
    assert f"  ribbit {command}" in ran.out.partition("Example")[2]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("ribbit ch", "check"),
        ("ribbit play king", "king-frog"),
        ("ribbit play frogger --variant cro", "crocodiles"),
    ],
)
def test_the_shell_completes_commands_games_and_variants(cli, monkeypatch, words, expected):
    monkeypatch.setenv("_RIBBIT_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", words)
    monkeypatch.setenv("COMP_CWORD", str(len(words.split()) - 1))
    assert cli().out.split() == [expected]


@pytest.mark.parametrize(
    "arguments", ["games", "rules frogger", "check pig --static", "play pig --bot 1=random --bot 2=random"]
)
def test_a_closed_pipe_is_a_quiet_exit(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "ribbit", *arguments.split()]
    ran = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (ran.returncode, ran.stderr) == (141, b"")
