from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from pssmkit.cli.common import ComputeOptions, Inputs, Output, Quiet, SearchOptions, SourceOptions
from pssmkit.cli.console import reporting
from pssmkit.cli.learning import Folds, Force, ModelFile, OwnTable, ScoreTable
from pssmkit.cli.tables import TableOptions
from pssmkit.learn.options import SplitName
from pssmkit.learn.ppi.options import HoldOut, Method, Selection
from pssmkit.options import Compute, Search, Source, Tables
from pssmkit.runtime.progress import log

app = App(name="ppi", help="Evaluate, train and apply a predictor of protein-protein interactions.")

LabelledPairs = Annotated[
    Path, Parameter(help="Table of protein_a, protein_b and label. Without labels, negatives are drawn.")
]
Negatives = Annotated[
    Path | None, Parameter(help="Table of pairs that do not interact; --pairs then holds those that do.")
]
MethodOptions = Annotated[Method, Parameter(name="*", group="Model")]


@app.command(sort_key=0)
def evaluate(
    inputs: Inputs,
    /,
    *,
    pairs: LabelledPairs,
    output: Output,
    split: SplitName | None = None,
    folds: Folds = None,
    negatives: Negatives = None,
    table: OwnTable = None,
    method: MethodOptions = Method(),
    source: SourceOptions = Source(),
    tables: TableOptions = Tables(),
    search: SearchOptions = Search(),
    compute: ComputeOptions = Compute(),
    quiet: Quiet = False,
) -> None:
    """Measure a predictor on held-out pairs, and audit the pairs.

    Parameters
    ----------
    output
        Folder for report.html, metrics.json and predictions.tsv.
    split
        What is held out: pairs (random), both proteins (protein), their homologues too (cluster), or the rows
        marked test (given). Default: both random and protein.
    """
    from pssmkit.report.evaluation import summary_text
    from pssmkit.workflows.ppi import evaluate_pairs

    with reporting(quiet):
        evaluation = evaluate_pairs(
            inputs,
            pairs,
            output,
            negatives=negatives,
            table=table,
            split=split,
            folds=folds,
            method=method,
            source=source,
            tables=tables,
            search=search,
            compute=compute,
        )
        log.info("\n" + summary_text(evaluation))


@app.command(sort_key=1)
def train(
    inputs: Inputs,
    /,
    *,
    pairs: LabelledPairs,
    output: Output,
    split: HoldOut = "protein",
    negatives: Negatives = None,
    table: OwnTable = None,
    method: MethodOptions = Method(),
    source: SourceOptions = Source(),
    tables: TableOptions = Tables(),
    search: SearchOptions = Search(),
    compute: ComputeOptions = Compute(),
    quiet: Quiet = False,
) -> None:
    """Fit a predictor to all the pairs, and save it.

    Parameters
    ----------
    output
        The model file.
    split
        The new proteins to calibrate for: any (protein), those with no homologue in training (cluster), or
        those in a random part of this same table (random).
    """
    from pssmkit.workflows.ppi import train_model

    with reporting(quiet):
        train_model(
            inputs,
            pairs,
            output,
            negatives=negatives,
            table=table,
            split=split,
            method=method,
            source=source,
            tables=tables,
            search=search,
            compute=compute,
        )


@app.command(sort_key=2)
def predict(
    inputs: Inputs,
    /,
    *,
    model: ModelFile,
    pairs: Path,
    output: ScoreTable = "-",
    table: OwnTable = None,
    force: Force = False,
    source: SourceOptions = Source(),
    tables: TableOptions = Tables(),
    search: SearchOptions = Search(),
    compute: ComputeOptions = Compute(),
    quiet: Quiet = False,
) -> None:
    """Score listed pairs with a saved model.

    Parameters
    ----------
    pairs
        Table of protein_a and protein_b.
    """
    from pssmkit.workflows.ppi import predict_pairs

    with reporting(quiet):
        predict_pairs(
            inputs,
            model,
            pairs,
            output,
            table=table,
            force=force,
            source=source,
            tables=tables,
            search=search,
            compute=compute,
        )


@app.command(sort_key=3)
def screen(
    inputs: Inputs,
    /,
    *,
    model: ModelFile,
    output: ScoreTable = "-",
    bait: list[str] | None = None,
    baits: Path | None = None,
    selection: Annotated[Selection, Parameter(name="*", group="Pairs to give")] = Selection(),
    table: OwnTable = None,
    force: Force = False,
    source: SourceOptions = Source(),
    tables: TableOptions = Tables(),
    search: SearchOptions = Search(),
    compute: ComputeOptions = Compute(),
    quiet: Quiet = False,
) -> None:
    """Score all pairs of the proteins, or baits against all of them.

    Parameters
    ----------
    bait
        Score only the pairs that include this protein. Repeatable.
    baits
        A file of such ids, one per line.
    """
    from pssmkit.workflows.ppi import screen_proteins

    with reporting(quiet):
        screen_proteins(
            inputs,
            model,
            output,
            bait=bait,
            baits=baits,
            selection=selection,
            table=table,
            force=force,
            source=source,
            tables=tables,
            search=search,
            compute=compute,
        )
