"""The command, the Python functions and the help all follow one declaration."""

import inspect
import subprocess
import sys

import pytest
from learn.jobs import job

from pssmkit import Compute, PssmkitError, learn
from pssmkit.learn import Method
from pssmkit.options.labelled import ClassifyEvaluate
from pssmkit.options.ppi import PpiEvaluate
from pssmkit.options.requests import options_of
from pssmkit.workflows.requests import _JOBS


@pytest.mark.parametrize("kind", _JOBS, ids=lambda kind: kind.__name__)
def test_every_option_has_help_and_a_flag(kind, cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    text = cli(*kind.command, "--help").out
    for option in options_of(kind):
        assert option.help and (option.type is None or option.flags[0] in text), option.name


def test_the_same_keywords_work_everywhere():
    functions = [learn.evaluate, learn.train, learn.screen, learn.PairModel.predict, learn.ClassModel.predict]
    functions += [
        getattr(task, name) for task in (learn.classify, learn.regress) for name in task.__all__[1:]
    ]
    for function in functions:
        assert {"workers", "scheduler", "on_error", "table", "columns"} <= set(
            inspect.signature(function).parameters
        )


def test_profiles_and_rows_may_be_generators():
    task = job("protein classes")
    rows = zip(task.table.protein, task.table.label, strict=True)
    model = learn.classify.train(iter(task.profiles), rows, descriptors="aac_pssm")
    assert model.predict(iter(task.profiles)).id.tolist() == task.profiles.ids


def test_groups_of_options_can_be_passed_whole():
    request = PpiEvaluate(
        "p", "q", method=Method(preset="lcpssmmf", seed=3), seed=4, compute=Compute(workers=5)
    )
    assert (request.classifier, request.method.seed, request.workers) == ("svm", 4, 5)
    assert job("pairs").train(method=Method(classifier="logistic")).settings["classifier"] == "logistic"


@pytest.mark.parametrize(
    ("field", "value"),
    [("split", "clutser"), ("classifier", "svn"), ("seed", -1), ("on_error", "go"), ("window", 0)],
)
def test_an_error_names_its_field(field, value):
    with pytest.raises(PssmkitError) as caught:
        ClassifyEvaluate("p", "q", **{field: value})
    assert caught.value.field == field


def test_help_loads_no_numpy_and_the_library_no_cyclopts():
    for code, unwanted in (
        ("from pssmkit.cli import run; run(['regress', 'evaluate', '--help'])", "numpy"),
        ("from pssmkit.learn import classify, evaluate", "cyclopts"),
        ("import pssmkit.learn.screening", "sklearn"),
    ):
        check = f"{code}\nimport sys; sys.exit({unwanted!r} in sys.modules)"
        assert subprocess.run([sys.executable, "-c", check], capture_output=True).returncode == 0, code
