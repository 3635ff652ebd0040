"""Messages advise options as the command spells them. Here they get the words of a form."""

import re
from collections.abc import Collection, Mapping
from functools import partial
from typing import Any
from urllib.parse import unquote

from pssmkit.descriptors.catalog import CATALOG
from pssmkit.options.requests import choices_of, options_of
from pssmkit.web.forms.fields import BORROWED, FIELDS, FILE_FIELDS, ROLES, word_for
from pssmkit.web.steps import REQUESTS

_OPTIONS = [option for request in REQUESTS.values() for option in options_of(request)]
_NAMES: dict[str, list[str]] = {"--output": ["output"]}
for _option in _OPTIONS:
    if _option.flags[0].startswith("--") and _option.name not in _NAMES.setdefault(_option.flags[0], []):
        _NAMES[_option.flags[0]].append(_option.name)

_FLAG = re.compile(rf"(?<![^\s(])(?:{'|'.join(_NAMES)})(?![\w-])")
_ADVICE = re.compile(
    rf"(?P<verb>\b(?:[Aa]dd|[Ll]eave out) )?(?P<flag>{_FLAG.pattern})(?P<value> '[^']+'| [\w=+-]+(?:\.\w+)*)?"
)
_COMMAND = re.compile(r"`pssmkit [^`]*`")
_PATH = re.compile(rf"(?<![^\s('])({'|'.join(BORROWED)}|pasted)[/\\](\S+)")
_VERBS = {"add ": "use ", "Add ": "Use ", "leave out ": "clear ", "Leave out ": "Clear "}
_PHRASES = {
    r"(run )?`pssmkit build`": ("profiles", "the Build page"),
    r"`pssmkit regress`": ("task", f"“{FIELDS['task'].label}: {word_for('task', 'regress')}”"),
    r"give (the file|an alignment) the extension \.afa( or \.a3m)?": (
        "aligned",
        f"tick “{FIELDS['aligned'].label}”",
    ),
    r"give it the extension \.afa": ("aligned", f"upload it as NAME.afa or tick “{FIELDS['aligned'].label}”"),
    r"\bINPUT\b": ("profiles", f"“{FIELDS['profiles'].label}”"),
    r" \(or nan\)": ("on_error", ""),
}


def reword(message: str, fields: Collection[str]) -> str:
    """Without flags or the server's paths, and without advice that a form with these fields cannot follow."""
    for pattern, (field, words) in _PHRASES.items():
        message = re.sub(pattern, words, message) if field in fields else message
    cause, *others = re.split(r"(?<=[.?]) (?=[A-Z`-])", _PATH.sub(_file_name, message))
    sentences = [_followable(cause, fields) or cause, *(_followable(each, fields) for each in others)]
    return _ADVICE.sub(partial(_in_words, fields), " ".join(filter(None, sentences)))


def blamed_field(error: Mapping[str, Any], fields: Collection[str], one_pair: bool = False) -> str:
    """The field at fault: as the error says, or that of the file, descriptor or option that its message names."""
    message = error["message"]
    files = [name for path in _PATH.finditer(message) for name in (path[1], path[2].partition(".")[0])]
    suspects = [
        error.get("field"),
        *("profiles" if name in ("pasted", "two", "proteins") else name for name in files[:2][::-1]),
        "descriptors" if blamed_descriptor(message) else None,
        *(name for flag in _FLAG.findall(message) for name in _NAMES[flag] if name != "on_error"),
        error.get("reading"),
        *("pairs", "labels", "profiles"),
    ]
    field = next(name for name in suspects if name and name in fields)
    return "first" if one_pair and field in ("profiles", "pairs") else field


def blamed_descriptor(message: str) -> str | None:
    return next((word for word in re.findall(r"\w+", message[:2000]) if word in CATALOG), None)


def _file_name(path: re.Match[str]) -> str:
    if path[1] != "pasted":
        return unquote(path[2])
    name, rest = re.findall(r"^(\w*)(?:\.\w+)?(.*)", path[2])[0]
    return f"Pasted {FIELDS[name].label.lower() if name in FILE_FIELDS else 'text'}{rest}"


def _followable(sentence: str, fields: Collection[str]) -> str:
    """The sentence without the alternatives that the form lacks; empty if it is of no use without them."""

    def lacking(clause: str) -> bool:
        flags = _FLAG.findall(clause)
        return bool(_COMMAND.search(clause)) or any(set(_NAMES[flag]).isdisjoint(fields) for flag in flags)

    if not lacking(sentence):
        return sentence
    first, *rest = re.split(r"(,? or |; )", sentence.removesuffix("."))
    kept = [
        joint + clause for joint, clause in zip(rest[::2], rest[1::2], strict=True) if not lacking(clause)
    ]
    if not lacking(first):
        return first + "".join(kept) + "."
    others = re.sub(r"^(,? or |; )", "", "".join(kept))
    return f"{others[0].upper()}{others[1:]}." if _FLAG.search(others) and " " in others else ""


def _in_words(fields: Collection[str], advice: re.Match[str]) -> str:
    names = _NAMES[advice["flag"]]
    name = next((name for name in names if name in fields), names[0])
    label = FIELDS[name].label if name in FIELDS else name.replace("_", " ")
    following = advice["value"] or ""
    value = following.strip(" '")
    if name == "columns" and "=" in value:
        role, _, header = value.partition("=")
        label += f": {ROLES[role]}" if role in ROLES else ""
        label += "" if header == "HEADER" else f" = {'column ' * header.isdigit()}{header}"
    elif name in FIELDS and any(value in choices_of(each.type) for each in _OPTIONS if each.name == name):
        label += f": {word_for(name, value)}"
    elif re.fullmatch(r"-?\d.*", value) or value in CATALOG:
        label += f": {value}"
    elif not value.isupper():  # no value, but the sentence's next word
        return f"{_VERBS.get(advice['verb'], '')}“{label}”{following}"
    return f"{_VERBS.get(advice['verb'], '')}“{label}”"
