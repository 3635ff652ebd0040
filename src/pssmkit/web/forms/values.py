"""What was typed in a field, as its option takes it."""

import math
import re
from typing import Any, get_args

from werkzeug.datastructures import MultiDict

from pssmkit.core.errors import UsageError
from pssmkit.descriptors.catalog import CATALOG, SETS, parse, resolve
from pssmkit.options.requests import Option, choices_of


def widget_of(option: Option) -> str:
    """check, checks, select, integer, number, words or line."""
    types = (option.type, *get_args(option.type))
    several = any(getattr(each, "__origin__", None) is list for each in types)
    if choices_of(option.type):
        return "checks" if several else "select"
    widgets = {bool: "check", int: "integer", float: "number"}
    return "words" if several else next((widgets[each] for each in widgets if each in types), "line")


def value_of(option: Option, form: MultiDict[str, str]) -> Any:
    """None for a field that was left empty."""
    texts = [text.strip() for text in form.getlist(option.name) if text.strip()]
    if not texts:
        return None
    if option.name == "descriptors":
        return _specs(form)
    widget, text = widget_of(option), texts[0]
    if widget == "checks" or option.name == "columns":
        return texts
    if widget == "words":
        return re.findall(r"[^\s,;]+", text)
    if widget == "integer":
        if not re.fullmatch(r"[-+]?[0-9]{1,10}", text):
            raise UsageError(f"{text[:40]!r} is not a whole number.", option.name)
        return int(text)
    if widget == "number":
        return _number(text, option.name)
    return True if widget == "check" else text


def _number(text: str, field: str) -> float:
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise UsageError(f"{text[:40]!r} is not a number. Write it as in 0.001 or 1e-3.", field)


def spec_of(name: str, form: MultiDict[str, str]) -> str:
    """The descriptor with the parameters of its fields, which are called NAME.KEY."""
    if name in SETS:
        return name
    keys = CATALOG[name].parameters() if name in CATALOG else ()
    typed = {key: form.get(f"{name}.{key}", "").strip() for key in keys}
    return parse(f"{name}:" + ",".join(f"{key}={text}" for key, text in typed.items() if text)).spec


def _specs(form: MultiDict[str, str]) -> list[str]:
    names = form.getlist("descriptors")
    if "none" in names:
        if len(names) > 1:
            raise UsageError("Tick “none” or some descriptors, not both.", "descriptors")
        return names
    try:
        resolve(specs := [spec_of(name, form) for name in names])
    except UsageError as error:
        raise UsageError(str(error), "descriptors") from error
    return specs
