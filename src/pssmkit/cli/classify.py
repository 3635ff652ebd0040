from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from pssmkit.cli.common import ComputeOptions, Inputs, Output, Quiet, SearchOptions, SourceOptions
from pssmkit.cli.console import reporting
from pssmkit.cli.learning import Folds, Force, ModelFile, OwnTable, ScoreTable
from pssmkit.cli.tables import TableOptions
from pssmkit.learn.classify.options import Design, Measure, Split
from pssmkit.learn.options import ClassifierName
from pssmkit.options import Compute, Search, Source, Tables
from pssmkit.runtime.progress import log

app = App(name="classify", help="Evaluate, train and apply a predictor of protein or residue classes.")

Labels = Annotated[
    Path | None,
    Parameter(
        help="Table of protein and label; or protein, position and label; or protein and labels, with one "
        "character per residue; or labelled FASTA. Default: INPUT itself."
    ),
]
Negatives = Annotated[
    Path | None,
    Parameter(help="List of the negative proteins or sites; --labels then lists the positive ones."),
]
HeldOut = Annotated[
    Split,
    Parameter(
        help="What is held out: proteins with their homologues (cluster), proteins (random), or the rows marked "
        "test (given)."
    ),
]
DropShared = Annotated[
    bool, Parameter(help="With --split given: take sequences that are also in test out of training.")
]
OneClassifier = Annotated[
    ClassifierName | None,
    Parameter(group="Model", help="Use this on the descriptors, end to end, in place of the default model."),
]
DesignOptions = Annotated[Design, Parameter(name="*", group="Model")]


@app.command(sort_key=0)
def evaluate(
    inputs: Inputs,
    /,
    *,
    output: Output,
    labels: Labels = None,
    split: HeldOut = "cluster",
    folds: Folds = None,
    drop_shared: DropShared = False,
    negatives: Negatives = None,
    table: OwnTable = None,
    classifier: OneClassifier = None,
    design: DesignOptions = Design(),
    source: SourceOptions = Source(),
    tables: TableOptions = Tables(),
    search: SearchOptions = Search(),
    compute: ComputeOptions = Compute(),
    quiet: Quiet = False,
) -> None:
    """Measure a classifier on held-out proteins, and audit the labels.

    Parameters
    ----------
    output
        Folder for report.html, metrics.json and predictions.tsv.
    """
    from pssmkit.report.evaluation import summary_text
    from pssmkit.workflows.classify import Labelled, evaluate_classes

    given = Labelled(inputs, labels, negatives, table, design, source, search, compute, tables)
    with reporting(quiet):
        evaluation = evaluate_classes(
            given, output, split=split, folds=folds, drop_shared=drop_shared, classifier=classifier
        )
        log.info("\n" + summary_text(evaluation))


@app.command(sort_key=1)
def compare(
    inputs: Inputs,
    /,
    *,
    output: Output,
    labels: Labels = None,
    split: HeldOut = "cluster",
    folds: Folds = None,
    metric: Measure | None = None,
    drop_shared: DropShared = False,
    negatives: Negatives = None,
    table: OwnTable = None,
    classifiers: Annotated[list[ClassifierName] | None, Parameter(name="--classifier", group="Model")] = None,
    design: DesignOptions = Design(),
    source: SourceOptions = Source(),
    tables: TableOptions = Tables(),
    search: SearchOptions = Search(),
    compute: ComputeOptions = Compute(),
    quiet: Quiet = False,
) -> None:
    """Rank descriptors and classifiers on the same folds.

    Parameters
    ----------
    output
        Folder for report.html, comparison.tsv, metrics.json and the winner's predictions.tsv.
    metric
        What to rank by. Default: auroc for proteins, auprc for residues.
    classifiers
        A classifier to try. Repeatable. Default: svm and logistic for proteins, logistic and boosting for residues.
    """
    from pssmkit.report.evaluation import summary_text
    from pssmkit.workflows.classify import Labelled, compare_descriptors

    given = Labelled(inputs, labels, negatives, table, design, source, search, compute, tables)
    with reporting(quiet):
        evaluation = compare_descriptors(
            given,
            output,
            split=split,
            folds=folds,
            drop_shared=drop_shared,
            classifiers=classifiers,
            metric=metric,
        )
        log.info("\n" + summary_text(evaluation))


@app.command(sort_key=2)
def train(
    inputs: Inputs,
    /,
    *,
    output: Output,
    labels: Labels = None,
    split: Split = "cluster",
    negatives: Negatives = None,
    table: OwnTable = None,
    classifier: OneClassifier = None,
    design: DesignOptions = Design(),
    source: SourceOptions = Source(),
    tables: TableOptions = Tables(),
    search: SearchOptions = Search(),
    compute: ComputeOptions = Compute(),
    quiet: Quiet = False,
) -> None:
    """Fit a classifier to all the labels, and save it.

    Parameters
    ----------
    output
        The model file.
    split
        The new proteins to calibrate for: those from new families (cluster), or more like these (random).
        given is as random, but leaves out the rows marked test.
    """
    from pssmkit.workflows.classify import Labelled, train_model

    given = Labelled(inputs, labels, negatives, table, design, source, search, compute, tables)
    with reporting(quiet):
        train_model(given, output, split=split, classifier=classifier)


@app.command(sort_key=3)
def predict(
    inputs: Inputs,
    /,
    *,
    model: ModelFile,
    output: ScoreTable = "-",
    sites: Path | None = None,
    table: OwnTable = None,
    force: Force = False,
    source: SourceOptions = Source(),
    tables: TableOptions = Tables(),
    search: SearchOptions = Search(),
    compute: ComputeOptions = Compute(),
    quiet: Quiet = False,
) -> None:
    """Classify proteins, or their residues, with a trained model.

    Parameters
    ----------
    sites
        For a model of residues: a table of protein and site (123 or S123). Score only these.
    """
    from pssmkit.workflows.classify import predict_classes

    with reporting(quiet):
        predict_classes(
            inputs,
            model,
            output,
            sites=sites,
            table=table,
            force=force,
            source=source,
            tables=tables,
            search=search,
            compute=compute,
        )
