"""The generated part of api.md, made from signatures and docstrings. Only what is listed here is shown."""

import ast
import inspect
import pkgutil
import re
import textwrap
from collections import defaultdict
from dataclasses import fields, is_dataclass
from itertools import pairwise
from typing import Any

from pssmkit.learn.results import Finding, Ranking, Result
from pssmkit.options.requests import Request, choices_of, options_of

SECTIONS = {
    "Profiles": "read_profiles build_profiles write_profiles ProfileSet Profile Origin",
    "Feature tables": "extract write_features list_descriptors encode_pairs Features options.Tables",
    "Interactions": "learn.evaluate learn.train learn.screen learn.PairModel learn.Method",
    "Classes and numbers": """learn.classify.evaluate learn.classify.compare learn.classify.train
        learn.regress.evaluate learn.regress.compare learn.regress.train learn.ClassModel learn.RegressionModel""",
    "Evaluations and model files": """learn.Evaluation Result Finding Ranking write_evaluation
        learn.save_model learn.load_model""",
    "scikit-learn": """learn.DescriptorTransformer learn.PairSplit learn.PairClassifier learn.ProfileClassifier
        learn.ProfileRegressor""",
    "Language models": """embedding.find_language_model embedding.embed_proteins embedding.embed_residues
        embedding.score_residues embedding.LanguageModel""",
    "Pictures": "plot.overview plot.heat_map plot.logo plot.conservation plot.pca_map plot.save",
    "Cores and errors": "Compute PssmkitError",
}
MEMBERS = {
    "ProfileSet": "ids padded",
    "Profile": "scores no_hits cut replace",
    "Features": "ids keys columns values problems labels descriptors origins embedding to_pandas",
    "PairModel": "predict batches",
    "ClassModel": "classes predict batches",
    "RegressionModel": "predict batches",
    "Evaluation": "results audit rankings verdict tables data settings summary",
    "Result": "split mean deviation per_fold baseline_means profiles_helped table",
    "Finding": "check level title text items",
    "Ranking": "title measure names values errors",
    "DescriptorTransformer": "fit transform get_feature_names_out",
    "PairSplit": "split",
    "PairClassifier": "fit predict predict_proba",
    "ProfileClassifier": "fit predict predict_proba",
    "ProfileRegressor": "fit predict predict_interval",
    "LanguageModel": "name revision width layers fingerprint",
}
# Users only receive these, so their constructors are not shown.
NOT_IMPORTED = {"Result": Result, "Finding": Finding, "Ranking": Ranking}
RECEIVED = {*NOT_IMPORTED, "Features", "PairModel", "ClassModel", "RegressionModel", "Evaluation"}
RECEIVED |= {"LanguageModel", "PssmkitError"}

# Its members are described here, as the docstring of a descriptor is its formula.
DESCRIPTOR_MEMBERS = (
    "Each has `name`, `spec`, `summary`, `formula`, `kind` (what a row is), `width` (the number of values), "
    "`min_length` and `column_names()`, and `extract` takes it in place of a spec."
)
RETURNED_AS = {"Model": "PairModel | ClassModel | RegressionModel", "list[Descriptor]": "list"}
SHARED = {option.name: option for option in options_of(Request)}

Described = dict[str, str]
"""Each text that a section has shown, and the name under which it stands."""


def markdown() -> str:
    lines = []
    for title, names in SECTIONS.items():
        lines += [f"## {title}", ""]
        described: Described = {}
        for name in names.split():
            lines += entry(name, described)
    # Signatures with no text between them share a block.
    return "\n".join([*lines, *shared_section()]).replace("```\n\n```text\n", "")


def entry(name: str, described: Described) -> list[str]:
    thing = NOT_IMPORTED.get(name) or pkgutil.resolve_name(f"pssmkit.{name}")
    short = name.rpartition(".")[2]
    lines = [f"### {name}", ""]
    if short in RECEIVED:
        lines += [prose(thing), ""]
    else:
        lines += callable_entry(f"pssmkit.{name}", thing, name, described)
    if name == "list_descriptors":
        lines += [DESCRIPTOR_MEMBERS, ""]
    members = MEMBERS.get(short, "").split()
    methods = [member for member in members if inspect.isfunction(getattr(thing, member, None))]
    if attributes := [member for member in members if member not in methods]:
        rows = [f"| `{member}` | {attribute_text(thing, member)} |" for member in attributes]
        lines += ["| Attribute | Holds |", "|---|---|", *rows, ""]
    for method in methods:
        lines += callable_entry(f"{short}.{method}", getattr(thing, method), name, described)
    return lines


def callable_entry(called: str, thing: Any, heading: str, described: Described) -> list[str]:
    """The signature, the prose, and those parameters that the section has not yet described."""
    parameters = list(inspect.signature(thing).parameters.values())
    if inspect.isfunction(thing) and not called.startswith("pssmkit."):
        del parameters[0]  # self
    takes_shared = SHARED.keys() <= {parameter.name for parameter in parameters}
    if takes_shared:
        parameters = [parameter for parameter in parameters if parameter.name not in SHARED]
    texts = parameter_texts(thing)
    new, repeated = [], defaultdict(list)
    for parameter in parameters:
        if parameter.name in texts:
            # A docstring names its choices itself. An option's help leaves that to its type.
            kind = parameter.annotation if takes_shared or is_dataclass(thing) else None
            line = parameter_line(parameter.name, texts[parameter.name], kind)
            if line in described:
                repeated[described[line]].append(f"`{parameter.name}`")
            else:
                described[line] = heading
                new.append(line)
    new += [f"- {', '.join(names)}: as for {link(first, heading)}." for first, names in repeated.items()]
    if takes_shared:
        new.append("- `**shared`: the [shared keywords](#shared-keywords).")
    text = prose(thing)
    if "\n\n" in text and (first := described.setdefault(text, heading)) != heading:
        text = f"It works as in {link(first, heading)}."
    lines = ["```text", signature(called, thing, parameters, takes_shared), "```", ""]
    return lines + [line for block in (text, "\n".join(new)) if block for line in (block, "")]


def shared_section() -> list[str]:
    lines = ["## Shared keywords", "", "`**shared` stands for any of these.", ""]
    for name, option in SHARED.items():
        lines.append(parameter_line(f"{name}={default_text(option.default)}", option.help, option.type))
    return [*lines, ""]


def signature(called: str, thing: Any, parameters: list[inspect.Parameter], takes_shared: bool) -> str:
    words = []
    for parameter in parameters:
        if parameter.kind == parameter.KEYWORD_ONLY and "*" not in words:
            words.append("*")
        default = "" if parameter.default is parameter.empty else f"={default_text(parameter.default)}"
        words.append("**" * (parameter.kind == parameter.VAR_KEYWORD) + parameter.name + default)
    text = f"{called}({', '.join(words + ['**shared'] * takes_shared)})"
    return textwrap.fill(text, 90, subsequent_indent="    ") + returned(thing)


def default_text(value: Any) -> str:
    """As a user would type it: a group of options shows only those that are not at their defaults."""
    if not is_dataclass(value):
        return repr(value)
    changed = [each.name for each in fields(value) if getattr(value, each.name) != each.default]
    return f"{type(value).__name__}({', '.join(f'{name}={getattr(value, name)!r}' for name in changed)})"


def returned(thing: Any) -> str:
    annotation = inspect.signature(thing).return_annotation
    if inspect.isclass(thing) or annotation in (None, inspect.Signature.empty):
        return ""
    text = re.sub(r"(\w+\.)+|'", "", inspect.formatannotation(annotation))
    return f" -> {RETURNED_AS.get(text, text)}"


def prose(thing: Any) -> str:
    return inspect.cleandoc(thing.__doc__ or "").partition("Parameters\n---")[0].strip().replace("``", "`")


def parameter_texts(thing: Any) -> dict[str, str]:
    """From a docstring's list of parameters, or from the docstrings of a dataclass's fields."""
    listed = inspect.cleandoc(thing.__doc__ or "").partition("Parameters\n----------\n")[2]
    texts = field_texts(thing) if is_dataclass(thing) else {}
    for names, text in re.findall(r"^(\S.*)\n((?: +.*\n?)+)", listed, re.MULTILINE):
        texts[names.partition(",")[0]] = f"{names}\n{text}" if "," in names else text
    return texts


def parameter_line(name: str, text: str, annotation: Any) -> str:
    if text.startswith(f"{name}, "):  # several parameters share the text
        name, _, text = text.partition("\n")
    text = re.sub(r"--([a-z]+)", r"`\1`", one_line(text))
    if not set(choices := choices_of(annotation)) <= set(re.findall(r"\w+", text)):
        text += f" One of {', '.join(f'`{choice}`' for choice in choices)}."
    return f"- `{name.replace(', ', '`, `')}`: {text}"


def field_texts(kind: type) -> dict[str, str]:
    """The strings that follow a class's annotated attributes."""
    texts = {}
    for node in ast.walk(ast.parse(inspect.getsource(kind))):
        for field, text in pairwise(node.body if isinstance(node, ast.ClassDef | ast.FunctionDef) else ()):
            if isinstance(field, ast.AnnAssign | ast.Assign) and isinstance(text, ast.Expr):
                target = field.target if isinstance(field, ast.AnnAssign) else field.targets[0]
                if isinstance(text.value, ast.Constant):
                    texts[ast.unparse(target).removeprefix("self.")] = text.value.value
    return texts


def attribute_text(kind: type, name: str) -> str:
    text = field_texts(kind).get(name) or inspect.getattr_static(kind, name).__doc__
    return one_line(text)


def one_line(text: str) -> str:
    return " ".join(text.split()).replace("``", "`")


def link(name: str, here: str) -> str:
    return "the method above" if name == here else f"[`{name}`](#{name.replace('.', '').lower()})"
