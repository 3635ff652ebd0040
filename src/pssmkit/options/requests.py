"""A request is one job's options, declared once as a dataclass.

The command's flags and help, the Python function's signature and the web forms all derive from it. Each
field's docstring is its help.
"""

import ast
import inspect
from collections.abc import Callable, Iterator
from dataclasses import MISSING, dataclass, fields
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Literal,
    NamedTuple,
    ParamSpec,
    TypeVar,
    get_args,
    get_origin,
)

from pssmkit.core.errors import UsageError, did_you_mean
from pssmkit.options.inputs import Source, Tables
from pssmkit.options.search import Compute, Search
from pssmkit.options.typed import Typed

if TYPE_CHECKING:
    from collections.abc import Iterable
    from os import PathLike

    from pssmkit.core.features import Features
    from pssmkit.core.profile import Profile

Parameters = ParamSpec("Parameters")
Made = TypeVar("Made")
Returned = TypeVar("Returned")

_ANYWHERE = Compute()


GivenProfiles = Annotated[
    "str | PathLike[str] | Profile | Iterable[str | PathLike[str] | Profile]", Typed(list[str], ("INPUT",))
]
GivenTable = Annotated["str | PathLike[str] | Iterable[Any]", Typed(Path)]
"""A file or, in Python, also a DataFrame, a Series, a mapping or a list of rows."""
OptionalTable = Annotated["str | PathLike[str] | Iterable[Any] | Features | None", Typed(Path | None)]


class Output(NamedTuple):
    """What a command's --output names."""

    help: str
    default: str | None = None


@dataclass(frozen=True, kw_only=True)
class Request(Compute, Search, Tables, Source):
    """The options of every job that reads proteins."""

    command: ClassVar[tuple[str, ...]]
    output: ClassVar[Output]

    compute: Annotated[Compute, Typed(None)] = _ANYWHERE
    """workers and scheduler as one `Compute`."""

    def __post_init__(self) -> None:
        for group in Request.__bases__:
            getattr(group, "__post_init__", lambda _: None)(self)
        self.adopt(self.compute)
        self.set("compute", Compute(workers=self.workers, scheduler=self.scheduler))
        check_choices(self)
        for field in fields(self):
            if isinstance(
                value := getattr(self, field.name), Iterator
            ):  # a job may look at it more than once
                self.set(field.name, list(value))

    def set(self, name: str, value: Any) -> None:
        """For __post_init__, which puts what was given into one form."""
        object.__setattr__(self, name, value)

    def adopt(self, group: Any) -> None:
        """Take a group's options, except those that were also given one by one."""
        for field in fields(group):
            if getattr(self, field.name) == field.default:
                self.set(field.name, getattr(group, field.name))

    def files(self) -> list[str | Path]:
        """Every path that the job reads."""
        given = [getattr(self, option.name) for option in options_of(type(self)) if option.is_path]
        each = [item for value in given for item in (value if isinstance(value, list | tuple) else [value])]
        return [item for item in each if isinstance(item, str | Path)]


class Option(NamedTuple):
    """One field of a request, as a command or a form shows it."""

    name: str
    type: Any
    """What can be typed for it; None if only Python can give it."""
    flags: tuple[str, ...]
    default: Any
    """MISSING if it is required."""
    help: str
    group: Any
    """The class that declares it."""

    @property
    def is_path(self) -> bool:
        return self.flags == ("INPUT",) or self.type in (Path, Path | None)


def options_of(request: Any) -> list[Option]:
    """The job's own options first, then those that all jobs share."""
    declared = {name: (group, text) for group in request.__mro__[::-1] for name, text in _docstrings(group)}
    options = []
    for field in fields(request):
        typed = get_args(field.type)[1] if get_origin(field.type) is Annotated else Typed(field.type)
        group, text = declared[field.name]
        flags = typed.flags or ("--" + field.name.replace("_", "-"),)
        options.append(Option(field.name, typed.type, flags, field.default, text, group))
    return sorted(
        options, key=lambda option: (option.default is not MISSING, issubclass(Request, option.group))
    )


@cache
def _docstrings(group: type) -> list[tuple[str, str]]:
    if group is object:
        return []
    (definition,) = ast.parse(inspect.getsource(group)).body
    return [
        (ast.unparse(field.target), " ".join(ast.literal_eval(text.value).split()))
        for field, text in pairwise(definition.body)  # type: ignore[attr-defined]
        if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr)
    ]


def choices_of(kind: Any) -> tuple[Any, ...]:
    """The words that a type allows; none if it is open."""
    if get_origin(kind) is Literal:
        return get_args(kind)
    if isinstance(kind, Typed):
        return choices_of(kind.type)
    return tuple(choice for part in get_args(kind) for choice in choices_of(part))


def check_choice(name: str, value: object, kind: Any) -> None:
    if (known := choices_of(kind)) and value not in known:
        raise UsageError(
            f"There is no {name} {value!r}.{did_you_mean(str(value), known)} Choose from {', '.join(known)}.",
            name,
        )


def check_choices(options: Any) -> None:
    """Refuse a word that its field's type does not list. Objects, such as an estimator, pass."""
    for field in fields(options):
        value = getattr(options, field.name)
        for word in value if isinstance(value, list | tuple) and choices_of(field.type) else [value]:
            if isinstance(word, str):
                check_choice(field.name, word, field.type)


def takes(
    request: Callable[Parameters, Made],
) -> Callable[[Callable[[Made], Returned]], Callable[Parameters, Returned]]:
    """Turn a function of one request into a function of that request's fields."""

    def decorate(function: Callable[[Made], Returned]) -> Callable[Parameters, Returned]:
        def call(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Returned:
            return function(request(*arguments, **keywords))

        described = "".join(f"\n{option.name}\n    {option.help}" for option in options_of(request))
        call.__doc__ = f"{inspect.getdoc(function)}\n\nParameters\n----------{described}"
        call.__name__, call.__qualname__ = function.__name__, function.__qualname__
        call.__module__ = function.__module__
        returns = inspect.signature(function).return_annotation
        call.__signature__ = inspect.signature(request).replace(return_annotation=returns)  # type: ignore[attr-defined]
        return call

    return decorate
