"""Each form: its fields in order, and the requests that it fills."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from pssmkit.options import labelled, ppi, profiles
from pssmkit.options.requests import Option, Request, choices_of, options_of
from pssmkit.web.forms.fields import FIELDS

_NOT_OFFERED = {"kind": ("pca", "overview")}  # a blank is the overview


class Section(NamedTuple):
    title: str
    fields: tuple[str, ...]
    more: tuple[str, ...] = ()
    """Those that few need, which are folded away."""
    folded: str = "More options"


@dataclass(frozen=True)
class Page:
    title: str
    heading: str
    lead: str
    button: str
    naming: str
    """A job's name, around that of its input."""
    sections: tuple[Section, ...]
    requests: dict[str, tuple[type[Request], ...]]
    """By task, in the order in which they run. A page without tasks has the task ""."""
    hints: dict[str, str] = field(default_factory=dict)
    """In place of the fields' own."""

    @cached_property
    def fields(self) -> list[str]:
        return ["name", *(name for section in self.sections for name in (*section.fields, *section.more))]

    @cached_property
    def options(self) -> dict[str, dict[str, Option]]:
        """By task, the options that the form has a field for."""
        return {
            task: {option.name: option for option in options_of(requests[0]) if option.name in self.fields}
            for task, requests in self.requests.items()
        }

    def option(self, name: str) -> Option | None:
        return next((options[name] for options in self.options.values() if name in options), None)

    def choices(self, name: str, task: str | None = None) -> list[str]:
        """Those of one task, or of any."""
        if name == "task":
            return list(self.requests)
        if self.option(name) is None:
            return list(FIELDS[name].words)
        types = [
            each[name].type for key, each in self.options.items() if name in each and task in (None, key)
        ]
        left_out = _NOT_OFFERED.get(name, () if "format" in self.fields else ("nan",))
        return [
            word for word in dict.fromkeys(w for t in types for w in choices_of(t)) if word not in left_out
        ]

    def fields_for(self, task: str, model: Mapping[str, Any] | None = None) -> list[str]:
        """Those that go with the task and, where one is applied, with the model."""
        unfit = set() if task == "ppi" else {"first", "second"}
        if task == "ppi" or (model and model["unit"] == "protein"):
            unfit |= {"sites", "offset", "other_sites"}
        if task == "regress":
            unfit.add("other_sites")
        if model and not model["needs_table"]:
            unfit.add("table")
        fitting = [name for name in self.fields if name in self.options[task] or not self.option(name)]
        return [name for name in fitting if name not in unfit]


def _proteins(*more: str) -> Section:
    return Section("Proteins", ("profiles", "db", "aligned"), ("on_error", *more, "sequences", "ranges"))


def _known(tables: tuple[str, ...], *more: str) -> Section:
    folded = ("positive", *more, "offset", "other_sites", "negatives", "test")
    return Section(
        "What is known", (*tables, "columns", "multi_label"), folded, "Negatives, a test set, and more"
    )


_TASK = Section("Question", ("task",))
_MODEL = Section("Model", ("model",))

PAGES = {
    "build": Page(
        "Build",
        "Build profiles",
        "Search a database once. Download the PSSMs, or use them in any other job.",
        "Build",
        "Profiles of {}",
        (
            Section(
                "Proteins",
                ("profiles", "db", "aligned", "columns"),
                _proteins("engine", "iterations", "evalue").more,
            ),
        ),
        {"": (profiles.Build,)},
    ),
    "profile": Page(
        "Profile",
        "Look at a profile",
        "See which positions evolution has kept, and which substitutions it allows.",
        "Draw",
        "Picture of {}",
        (
            Section("Proteins", ("profiles", "db", "aligned", "columns"), ("on_error", "sequences")),
            Section("Picture", ("kind", "picture", "protein", "start", "end")),
        ),
        {"": (profiles.Plot,)},
    ),
    "extract": Page(
        "Descriptors",
        "Compute descriptors",
        "One row for each protein, residue or pair, ready for R, Python or a spreadsheet.",
        "Compute",
        "Descriptors of {}",
        (
            _proteins(),
            Section("Descriptors", ("descriptors",)),
            Section(
                "Table",
                ("format", "columns"),
                ("encoding", "window", "offset", "pairs", "sites"),
                "One row for each pair, site or variant",
            ),
        ),
        {"": (profiles.Extract,)},
    ),
    "train": Page(
        "Train",
        "Evaluate and train",
        "The predictor is first measured on data that it has not seen, then trained.",
        "Check the input",
        "Model of {}",
        (
            _TASK,
            _proteins("force"),
            _known(("pairs", "labels"), "negative_ratio"),
            Section("Evaluation", ("split", "folds"), ("seed", "baselines", "drop_shared")),
            Section(
                "Model",
                ("classifier", "embedding"),
                ("preset", "window", "descriptors", "table"),
                "Descriptors, your own numbers, and more",
            ),
        ),
        {
            "ppi": (ppi.PpiEvaluate, ppi.PpiTrain),
            "classify": (labelled.ClassifyEvaluate, labelled.ClassifyTrain),
            "regress": (labelled.RegressEvaluate, labelled.RegressTrain),
        },
        {
            "pairs": "Two proteins on each line, then 1 if they interact or 0 if not. If you have only interacting "
            "pairs, leave out the third column and negatives will be drawn.",
            "descriptors": "With none ticked, the recommended ones.",
        },
    ),
    "compare": Page(
        "Compare",
        "Compare descriptors",
        "Rank descriptors and learners on the same held-out rows.",
        "Check the input",
        "Comparison on {}",
        (
            _TASK,
            _proteins("force"),
            _known(("labels",)),
            Section("What to compare", ("descriptors", "classifiers", "embedding"), ("window", "table")),
            Section("Evaluation", ("split", "folds", "metric"), ("seed", "baselines", "drop_shared")),
        ),
        {"classify": (labelled.ClassifyCompare,), "regress": (labelled.RegressCompare,)},
        {"descriptors": "With none ticked, all that suit the rows."},
    ),
    "predict": Page(
        "Predict",
        "Predict",
        "Apply a model that was trained here, or named when the server started.",
        "Predict",
        "Predictions for {}",
        (
            _MODEL,
            Section("One pair", ("first", "second")),
            _proteins("force"),
            Section("What to score", ("pairs", "sites", "table", "columns", "offset")),
        ),
        {
            "ppi": (ppi.PpiPredict,),
            "classify": (labelled.ClassifyPredict,),
            "regress": (labelled.RegressPredict,),
        },
        {
            "pairs": "For many pairs: give their proteins above, and here two ids on each line.",
            "sites": "Protein, then 123, S123 or A123V. Leave it empty to score them all.",
        },
    ),
    "screen": Page(
        "Screen",
        "Screen for interactions",
        "Score all pairs of some proteins, or a few baits against them all.",
        "Screen",
        "Screen of {}",
        (
            _MODEL,
            _proteins("force"),
            Section(
                "Pairs",
                ("bait", "top", "partners", "min_score", "skip_known", "self_pairs", "table", "columns"),
            ),
        ),
        {"ppi": (ppi.PpiScreen,)},
    ),
}
