"""The command lines that each form stands for."""

from collections.abc import Callable

from pssmkit.core.errors import UsageError
from pssmkit.descriptors.catalog import CATALOG, SETS, parse, resolve
from pssmkit.formats.fasta import records
from pssmkit.loading import is_fasta
from pssmkit.web.jobs import Job
from pssmkit.web.settings import Offered, Settings
from pssmkit.web.submission import FieldError, Submission
from pssmkit.workflows.example import copy_example

EXAMPLE_DATABASE = "example"
MODEL = "trained.model"
CHOICES = {
    "format": {"csv": "CSV", "tsv": "TSV", "csv.gz": "CSV, compressed", "parquet": "Parquet"},
    "on_error": {
        "stop": "Stop and name it",
        "skip": "Skip it and list it",
        "nan": "Leave its missing values NaN",
    },
    "kind": {
        "overview": "Overview",
        "heatmap": "Heat map",
        "logo": "Sequence logo",
        "conservation": "Conservation",
    },
    "picture": {"png": "PNG", "svg": "SVG", "pdf": "PDF"},
    "task": {"ppi": "Interactions between proteins", "classify": "Classes of proteins or residues"},
    "split": {
        "": "Recommended",
        "random": "Random rows, as most papers do",
        "protein": "Unseen proteins (interactions only)",
        "cluster": "No homologue in training",
        "given": "As the table's split column says",
    },
}

Commands = tuple[list[list[str]], list[str]]
"""Command lines, and the files that they write."""


def _choice(submission: Submission, field: str) -> str:
    return submission.choice(field, CHOICES[field])


def _example(submission: Submission, name: str) -> str:
    copy_example(submission.folder / "example")
    return f"example/{name}"


def _proteins(
    submission: Submission, settings: Settings, files: list[str] | None = None, database: str | None = None
) -> list[str]:
    """INPUT and the options that go with it. ``database`` replaces the form's; an empty one means none."""
    if submission.example and not files:
        files = [_example(submission, "proteins.fasta")]
    files = files or submission.files("proteins")
    if not files:
        raise FieldError("proteins", "Paste or upload the proteins, or try the example.")
    arguments = files if len(files) == 1 else ["proteins"]
    if not submission.example and (sequences := submission.file("sequences")):
        arguments = [*arguments, "--sequences", sequences]
    if database == "" or not any(is_fasta(submission.folder / file) for file in files):
        return arguments
    name = database or (EXAMPLE_DATABASE if submission.example else submission.text("db"))
    if name in settings.databases:
        return [*arguments, "--db", str(settings.databases[name])]
    if name == EXAMPLE_DATABASE:
        return [*arguments, "--db", _example(submission, "database.fasta.gz")]
    raise FieldError("db", "Sequences need a database. Choose one of these, or give PSSMs or alignments.")


def _descriptors(submission: Submission) -> list[str]:
    specs = []
    try:
        for name in submission.form.getlist("descriptor"):
            keys = CATALOG[name].parameters() if name in CATALOG else ()
            typed = ",".join(f"{key}={value}" for key in keys if (value := submission.text(f"{name}.{key}")))
            specs.append(name if name in SETS else parse(f"{name}:{typed}").spec)
        if submission.example and not specs:
            specs = ["aac_pssm", "dpc_pssm"]
        resolve(specs)
    except UsageError as error:
        raise FieldError("descriptor", str(error)) from error
    return [argument for spec in specs for argument in ("-d", spec)]


def extract(submission: Submission, settings: Settings) -> Commands:
    output = f"features.{_choice(submission, 'format')}"
    command = ["extract", *_proteins(submission, settings), *_descriptors(submission)]
    if pairs := submission.file("table"):
        command += ["--pairs", pairs]
    if (on_error := _choice(submission, "on_error")) != "stop":
        command += ["--on-error", on_error]
    return [[*command, "-o", output]], [output]


def profile(submission: Submission, settings: Settings) -> Commands:
    output = f"profile.{_choice(submission, 'picture')}"
    command = ["plot", *_proteins(submission, settings), "--kind", _choice(submission, "kind")]
    if protein := submission.text("protein"):
        command.append(f"--protein={protein}")
    return [[*command, *submission.number("start"), *submission.number("end"), "-o", output]], [output]


def train(submission: Submission, settings: Settings) -> Commands:
    task = _choice(submission, "task")
    option = "pairs" if task == "ppi" else "labels"
    proteins = _proteins(submission, settings)
    table = _example(submission, f"{option}.tsv") if submission.example else submission.file("table")
    if table is None:
        raise FieldError("table", f"Paste or upload the {option}.")
    if (split := _choice(submission, "split")) == "protein" and task != "ppi":
        raise FieldError("split", "Classes are always tested on unseen proteins. Choose another split.")
    shared = [*proteins, f"--{option}", table, *submission.number("seed")]
    evaluation = [*(["--split", split] if split else []), *submission.number("folds"), "-o", "evaluation"]
    outputs = [MODEL, *(f"evaluation/{name}" for name in ("report.html", "metrics.json", "predictions.tsv"))]
    return [[task, "evaluate", *shared, *evaluation], [task, "train", *shared, "-o", MODEL]], outputs


def predict(submission: Submission, settings: Settings) -> Commands:
    name = submission.text("model")
    trained = submission.jobs.get(name)
    if name in settings.models:
        offered, model = settings.models[name], str(settings.models[name].path)
    elif trained and has_model(trained):
        model = submission.adopt(submission.jobs.folder(trained) / MODEL, MODEL)
        offered = Offered.of(submission.folder / model)
    else:
        raise FieldError("model", "Choose a model. Train one here, or name one when starting the server.")
    task = offered.task
    files, pairs = _two_sequences(submission) if task == "ppi" else ([], None)
    if task == "ppi" and not pairs:
        pairs = _example(submission, "pairs.tsv") if submission.example else submission.file("table")
        if pairs is None:
            raise FieldError("first", "Paste two sequences here, or give proteins and a list of pairs below.")
    # Without one, the command takes the database that the model searched itself.
    database = submission.text("db") or (offered.database if offered.database in settings.databases else "")
    command = [task, "predict", *_proteins(submission, settings, files, database), "--model", model]
    return [[*command, *(["--pairs", pairs] if pairs else []), "-o", "predictions.csv"]], ["predictions.csv"]


def _two_sequences(submission: Submission) -> tuple[list[str], str | None]:
    texts = {field: submission.text(field) for field in ("first", "second")}
    if submission.example or not any(texts.values()):
        return [], None
    if submission.files("proteins") or submission.files("table"):
        raise FieldError("first", "Give two sequences here or a list of pairs below, not both.")
    ids = []
    for field, text in texts.items():
        texts[field] = f"{text}\n" if text.startswith(">") else f">{field}_protein\n{text}\n"
        names = [header.split()[:1] for _, header, _ in records(texts[field])]
        if not text or len(names) != 1 or not names[0]:
            raise FieldError(field, "Paste one protein here: its residues, with or without a '>name' line.")
        ids.append(names[0][0].replace('"', '""'))
    fasta = submission.write("first/two.fasta", "".join(dict.fromkeys(texts.values())))
    return [fasta], submission.write("first/pair.csv", 'protein_a,protein_b\n"{}","{}"\n'.format(*ids))


def has_model(job: Job) -> bool:
    return job.state == "done" and MODEL in job.outputs


PAGES: dict[str, Callable[[Submission, Settings], Commands]] = {
    "extract": extract,
    "profile": profile,
    "train": train,
    "predict": predict,
}


def blamed_field(job: Job, message: str) -> str:
    """The field beside which a command's error belongs."""
    if "needs --db" in message or "another database" in message:
        return "db"
    for field in ("table", "sequences", "first", "proteins"):
        if f"{field}/" in message.replace("\\", "/"):
            return field
    if job.page == "extract" and any(name in message for name in CATALOG):
        return "descriptor"
    if any("first/two.fasta" in command for command in job.commands):
        return "first"
    return {"train": "table", "profile": "protein", "predict": "model"}.get(job.page, "proteins")
