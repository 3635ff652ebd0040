"""A job's steps: requests as JSON, and as the command lines that stand for them."""

from pathlib import Path
from typing import Any

from pssmkit.options import labelled, ppi, profiles
from pssmkit.options.requests import Request, options_of
from pssmkit.web.store import EXAMPLE

Step = dict[str, Any]
"""A request's command, the options that were given, and its output."""

REQUESTS: dict[str, type[Request]] = {
    " ".join(member.command): member
    for module in (profiles, ppi, labelled)
    for member in vars(module).values()
    if isinstance(member, type) and issubclass(member, Request) and hasattr(member, "command")
}


def request_of(step: Step) -> Any:
    request: Any = REQUESTS[step["command"]]
    paths = {option.name for option in options_of(request) if option.is_path} - {"profiles"}
    return request(
        **{name: Path(value) if name in paths else value for name, value in step["options"].items()}
    )


def without_database(step: Step) -> Step:
    return step | {"options": {name: value for name, value in step["options"].items() if name != "db"}}


def command_line(step: Step) -> list[str]:
    """The arguments of ``pssmkit`` that make the same request."""
    words = step["command"].split()
    for option in options_of(REQUESTS[step["command"]]):
        value = step["options"].get(option.name, option.default)
        if value == option.default:
            continue
        flag = min(option.flags, key=len)
        for item in value if isinstance(value, list) else [value]:
            # `pssmkit example` puts the example's files there.
            text = str(item).replace(str(EXAMPLE), EXAMPLE.name)
            if flag == "INPUT":
                words.append(text)
            elif item is True:
                words.append(flag)
            else:
                words += [f"{option.flags[0]}={text}"] if text.startswith("-") else [flag, text]
    return [*words, "-o", step["output"]]
