"""A first draft of a game or a variant, which works as it is."""

from __future__ import annotations

import contextlib
import json
import os
import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from string import Template

import yaml

from ribbit import resources
from ribbit.errors import RecordError, plain, spec_error
from ribbit.game.game import Game, load
from ribbit.game.record import write_whole
from ribbit.source.files import as_written, in_command
from ribbit.source.library import find_game, handle
from ribbit.source.schema import is_name
from ribbit.syntax.rules import Rules

_TEMPLATES = Path(__file__).with_name("templates")
_SCHEMA = "ribbit.schema.json"
_NOT_ON_WINDOWS = re.compile(r'[<>:"|?*]|^(con|prn|aux|nul|com\d|lpt\d) *\.', re.IGNORECASE)
_WIDTH = 108


def file_for(name: str) -> Path:
    """`name` may have folders and a suffix of its own."""
    path = Path(name if name.lower().endswith((".yaml", ".yml")) else f"{name}.yaml")
    if not re.search(r"[^\W_]", path.name.rpartition(".")[0]) or plain(name) != name or "\n" in name:
        fix = "Give a name such as my-rule."
        raise spec_error("bad-argument", f"{name!r} cannot be the name of a game or a variant.", None, fix)
    # There a colon would hide the text in a stream of another file, and CON.yaml is the console.
    if sys.platform == "win32" and _NOT_ON_WINDOWS.search(path.name):
        fix = 'Leave out < > : " | ? *, and names of devices such as con and nul.'
        raise spec_error("bad-argument", f"Windows allows no file called {path.name}.", None, fix)
    return path


def new_game(path: Path) -> str:
    title = re.sub("[-_]+", " ", as_written(path.stem)).strip()
    return _filled("game", path, title=_entry("game", title.title() if title.islower() else title))


def new_variant(path: Path, of: str) -> str:
    base, file = load(of), find_game(of)
    taken = {note.name for note in base.spec.notes}
    name = "-".join(re.findall(r"\w+", path.stem))
    name = name if is_name(name) else name.replace("-", "_")
    while not is_name(name) or name in taken:
        name = f"my_{name}" if name[0].isdigit() else f"my-{name}"
    return _filled(
        "variant",
        path,
        title=_entry("variant", name),
        of=_entry("of", as_written(_reference(file, path.parent))),
        base=plain(as_written(in_command(of))).replace("\n", " "),
        ideas="\n".join(_ideas(base)).rstrip(),
    )


def leave_schema(folder: Path) -> None:
    """Put the schema where a draft's first line seeks it, or bring it up to date. Only editors need it."""
    schema, copy = (resources.SPEC / _SCHEMA).read_text(encoding="utf-8"), folder / _SCHEMA
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError, RecordError):
        if not copy.exists() or json.loads(copy.read_bytes())["title"] == json.loads(schema)["title"]:
            write_whole(copy, schema, overwrite=True)


def comment(text: str) -> str:
    lines = textwrap.wrap(plain(" ".join(text.split())), _WIDTH, break_on_hyphens=False)
    return "".join(f"# {line}\n" for line in lines)


def _filled(template: str, path: Path, **parts: str) -> str:
    """The first line turns on completion in editors. It names nothing outside the file's own folder."""
    schema = f"# yaml-language-server: $schema={_SCHEMA}\n"
    text = (_TEMPLATES / f"{template}.yaml").read_text(encoding="utf-8")
    return schema + Template(text).substitute(parts, file=as_written(in_command(path)))


def _reference(base: Path, folder: Path) -> str:
    """What finds the base from a file in this folder."""
    if handle(base) != str(base):
        name = f"{base.parents[1].name}/{base.stem}" if base.parent.name == "variants" else handle(base)
        if find_game(name, folder) == base:
            return name
    try:
        return Path(os.path.relpath(base, folder.resolve())).as_posix()
    except ValueError:  # they are on different drives
        return base.as_posix()


def _entry(key: str, value: object) -> str:
    """One line of YAML."""
    style = '"' if isinstance(value, str) and not value.isprintable() else None
    text = yaml.safe_dump(
        [value],
        default_flow_style=not isinstance(value, str),
        default_style=style,
        allow_unicode=True,
        width=sys.maxsize,
    )
    return plain(f"{key}: {text[2:-1] if isinstance(value, str) else text[1:-2]}")


def _ideas(base: Game) -> Iterator[str]:
    """Each kind of change, made to one of the base's own rules so that it does nothing yet."""
    rules = base.rules
    options = [_entry(name, value) for name, value in base.options.items()]
    for about, verb, lines in [
        ("Give options other values.", "set", options),
        (
            "Add a rule: a condition, an action, a step, a phase, an ending, a card...",
            "add",
            _addition(rules),
        ),
        ("Write a rule afresh.", "replace", _replacement(rules)),
        ("Build on a rule. `old` stands for the rule as it was.", "amend", _amendment(rules)),
        ("Take a rule out.", "remove", _removal(rules)),
        (
            "Drop the game's examples that your change is meant to break.",
            "retire",
            [f"- {name}" for name in [*rules.examples][:1]],
        ),
    ]:
        if lines:
            yield "".join([f"## {about}\n# {verb}:\n", *(f"#   {line}\n" for line in lines)])


def _addition(rules: Rules) -> list[str]:
    for action in reversed(rules.actions.values()):
        name = "house-rule"
        while name in (condition.name for condition in action.conditions):
            name = f"new-{name}"
        return [f"{action.path}.require.{name}:", "  that: true", "  else: the house rule forbids it"]
    return []


def _replacement(rules: Rules) -> list[str]:
    return [
        _entry(f"{each.path}.winner", each.winner.text) for each in rules.endings.values() if each.winner
    ][:1]


def _amendment(rules: Rules) -> list[str]:
    return [f"{each.path}.when: old and true" for each in rules.endings.values() if each.when][:1]


def _removal(rules: Rules) -> list[str]:
    conditions = [condition for action in rules.actions.values() for condition in action.conditions]
    return [f"- {rule.path}" for rule in [*rules.invariants.values(), *conditions]][:1]
