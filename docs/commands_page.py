"""The generated part of commands.md, made from the arguments that the parser itself accepts."""

import inspect
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from cyclopts import App, Argument

from pssmkit.cli import app

SHARED_PANELS = ("Input", "Tables", "Search", "Computing")
PLACEHOLDERS = {Path: "PATH", int: "N", float: "NUMBER", str: "TEXT"}
# Within a family, an option that several commands take is described under the first of them.
FAMILIES = {"regress": "classify"}


def markdown() -> str:
    commands = dict(commands_of(app))
    index = [f"| {link(name)} | {summary(command)} |" for name, command in commands.items()]
    lines = ["| Command | What it does |", "|---|---|", *index, ""]
    described: dict[str, dict[str, str]] = defaultdict(dict)
    for name, command in commands.items():
        group = name.split()[0]
        lines += section(name, command, described[FAMILIES.get(group, group)])
    return "\n".join([*lines, *shared_section(commands["build"])])


def commands_of(group: App, path: str = "") -> Iterator[tuple[str, App]]:
    for word in group:
        if not word.startswith("-"):
            name = f"{path} {word}".strip()
            if group[word].default_command:
                yield name, group[word]
            yield from commands_of(group[word], name)


def section(name: str, command: App, described: dict[str, str]) -> list[str]:
    """``described`` maps each row of the family's earlier tables to its command, and gains this one's."""
    arguments = arguments_of(command)
    own = [each for each in arguments if panel(each) not in SHARED_PANELS and flags(each)[0] != "--quiet"]
    rows, repeated = [], defaultdict(list)
    for argument in own:
        if (first := described.setdefault(row(argument), name)) == name:
            rows.append(row(argument))
        else:
            repeated[first].append(f"`{flags(argument)[0]}`")
    lines = [
        f"## {name}",
        "",
        f"```text\n{usage(name, arguments)}\n```",
        "",
        with_code(description(command)),
        "",
    ]
    if rows:
        lines += table(rows)
    others = [f"{', '.join(names)}, as for {link(first)}" for first, names in repeated.items()]
    if any(panel(each) in SHARED_PANELS for each in arguments):
        others.append("the [shared options](#shared-options)")
    elif any(flags(each)[0] == "--quiet" for each in arguments):
        others.append("[`--quiet`](#shared-options)")
    return [*lines, f"It {'also ' * bool(rows)}takes {'; and '.join(others)}.", ""] if others else lines


def shared_section(command: App) -> list[str]:
    arguments = arguments_of(command)
    shared = [each for name in SHARED_PANELS for each in arguments if panel(each) == name]
    shared += [each for each in arguments if flags(each)[0] == "--quiet"]
    return [
        "## Shared options",
        "",
        "Every command that takes INPUT has these.",
        "",
        *table([*map(row, shared)]),
    ]


def arguments_of(command: App) -> list[Argument]:
    arguments = command.assemble_argument_collection(parse_docstring=True)
    return sorted(arguments, key=lambda each: (not each.is_positional_only(), not each.required))


def description(command: App) -> str:
    return (inspect.getdoc(command.default_command) or command.help).partition("Parameters\n")[0].strip()


def summary(command: App) -> str:
    return description(command).partition("\n")[0]


def usage(name: str, arguments: list[Argument]) -> str:
    words = ["pssmkit", name]
    for argument in arguments:
        if argument.is_positional_only():
            words.append(written(argument) if argument.required else f"[{written(argument)}]")
        elif argument.required:
            words.append(f"{flags(argument)[-1]} {placeholder(argument)}")
    optional = any(not each.required and not each.is_positional_only() for each in arguments)
    return " ".join(words + ["[OPTIONS]"] * optional)


def table(rows: list[str]) -> list[str]:
    return ["| Option | Meaning |", "|---|---|", *rows, ""]


def row(argument: Argument) -> str:
    sentences = [with_code(" ".join(argument.parameter.help.split()))]
    if choices := argument.get_choices():
        sentences.append(f"Choices: {', '.join(f'`{choice}`' for choice in choices)}.")
    if not (argument.required or argument.is_flag() or argument.field_info.default in (None, ())):
        sentences.append(f"Default: `{argument.field_info.default}`.")
    sentences += [f"Variable: `{variable}`." for variable in argument.parameter.env_var]
    return f"| `{written(argument)}` | {' '.join(sentences)} |"


def written(argument: Argument) -> str:
    if argument.is_positional_only():
        return argument.name + ("..." if list[str] == argument.hint else "")
    return ", ".join(flags(argument)) + ("" if argument.is_flag() else f" {placeholder(argument)}")


def flags(argument: Argument) -> list[str]:
    return [name for name in argument.names if name not in argument.negatives]


def placeholder(argument: Argument) -> str:
    if argument.get_choices():
        return "CHOICE"
    hint: Any = argument.hint
    while get_args(hint):
        hint = get_args(hint)[0]
    # An output is text only so that it may be "-", or end in a slash.
    return "PATH" if argument.name in ("--output", "--summary") else PLACEHOLDERS[hint]


def with_code(text: str) -> str:
    return re.sub(r"(--[a-z-]+(?: [A-Z]+\b)?)", r"`\1`", text)


def panel(argument: Argument) -> str:
    return argument.parameter.group[0].name


def link(name: str) -> str:
    return f"[`{name}`](#{name.replace(' ', '-')})"
