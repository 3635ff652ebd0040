"""Commands made from requests."""

import inspect
from dataclasses import MISSING
from typing import Annotated, Any

from cyclopts import App, Parameter

from pssmkit.cli.common import Quiet
from pssmkit.cli.console import reporting
from pssmkit.options import Compute, Search, Source, Tables
from pssmkit.options.ppi import Method
from pssmkit.options.requests import Option, Request, options_of

_PANELS = {Source: "Input", Tables: "Tables", Search: "Search", Compute: "Computing", Method: "Model"}


def group_of(*requests: type[Request]) -> App:
    app = App(name=requests[0].command[0])
    for rank, request in enumerate(requests):
        app.command(command_for(request), name=request.command[-1], sort_key=rank)
    return app


def command_for(request: type[Request]) -> Any:
    """A function whose signature Cyclopts turns into the request's flags."""
    options = [option for option in options_of(request) if option.type is not None]
    positional = [option.name for option in options if option.flags == ("INPUT",)]

    def command(*inputs: Any, output: str, quiet: bool = False, **given: Any) -> None:
        from pssmkit.workflows.requests import run

        with reporting(quiet):
            run(request(**dict(zip(positional, inputs, strict=True)), **given), output)

    written = Parameter(name=["--output", "-o"], help=request.output.help, allow_leading_hyphen=True)
    parameters = [
        *map(_parameter, options),
        _keyword("output", Annotated[str, written], request.output.default or MISSING),
        _keyword("quiet", Quiet, False),
    ]
    parameters.sort(key=lambda parameter: (parameter.kind, parameter.default is not parameter.empty))
    command.__kwdefaults__["output"] = request.output.default  # type: ignore[index]
    command.__doc__ = request.__doc__
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def _parameter(option: Option) -> inspect.Parameter:
    shown = Parameter(name=list(option.flags), help=option.help, group=_panel(option))
    parameter = _keyword(option.name, Annotated[option.type, shown], option.default)
    return parameter.replace(kind=parameter.POSITIONAL_ONLY) if option.flags == ("INPUT",) else parameter


def _panel(option: Option) -> str:
    return "Arguments" if option.flags == ("INPUT",) else _PANELS.get(option.group, "Parameters")


def _keyword(name: str, annotation: Any, default: Any) -> inspect.Parameter:
    default = inspect.Parameter.empty if default is MISSING else default
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
