"""The same jobs through the API, the command and the web app. The API is the floor for the other two."""

import random
import re
import shutil
import statistics
import sys
from pathlib import Path

import pandas as pd
from harness import best, command, empty_cache, scratch, table, timed
from inputs import built, database, dataset, unpacked

import pssmkit
from pssmkit import learn, plot
from pssmkit.formats.fasta import read_fasta
from pssmkit.learn import classify
from pssmkit.web.store import Job, Store, Thing

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from webserver import serving

EXAMPLE = ("example/proteins.fasta", "--db", "example/database.fasta.gz")


def web(server, page, form, **files):
    uploads = [(field, Path(path).name, Path(path).read_bytes()) for field, path in files.items()]
    return server.get(server.run(page, form, uploads)).text


def model_in(page):
    return re.search(r"model=(\w+)", page)[1]


def extraction():
    one, archive = min(unpacked("pdb1075").iterdir()), dataset("pssmcool") / "pssms.zip"
    row = table("Seconds", "Job", "API", "Command", "Web")
    with serving("jobs", cores=None) as server:
        command("example")
        row("`--help`", "", best(lambda: command("--help"), 5), best(lambda: server.get("/extract"), 5))
        for title, input, spec, output in (
            ("One file, `dpc_pssm`", one, "dpc_pssm", "csv"),
            ("One file, `all`", one, "all", "csv"),
            ("630 files in a .zip, `all` to Parquet", archive, "all", "parquet"),
            ("630 files in a .zip, `all` to CSV", archive, "all", "csv"),
        ):
            row(
                title,
                best(
                    lambda i=input, s=spec, o=output: pssmkit.write_features(pssmkit.extract(i, s), f"x.{o}")
                ),
                best(lambda i=input, s=spec, o=output: command("extract", i, "-d", s, "-o", f"x.{o}")),
                best(
                    lambda i=input, s=spec, o=output: web(
                        server, "extract", {"descriptors": s, "format": o}, profiles=i
                    )
                ),
            )
        specs = "aac_pssm,dpc_pssm"
        row(
            "The example's FASTA, searched before",
            best(
                lambda: pssmkit.write_features(
                    pssmkit.extract(pssmkit.build_profiles(*EXAMPLE[::2]), specs), "x.csv"
                )
            ),
            best(lambda: command("extract", *EXAMPLE, "-d", specs, "-o", "x.csv")),
            best(lambda: web(server, "extract", {"example": 1})),
        )
        row(
            "Plot of one protein",
            best(lambda: plot.save(plot.overview(pssmkit.read_profiles(one)[0]), "x.png"), 2),
            best(lambda: command("plot", one, "-o", "x.png"), 2),
            best(lambda: web(server, "profile", {}, profiles=one), 2),
        )
        busy = server.start(
            "extract", {"descriptors": "all"}, [("profiles", archive.name, archive.read_bytes())]
        )
        row(
            "A page while a job runs, slowest of 20",
            "",
            "",
            max(timed(lambda: server.get("/extract")) for _ in range(20)),
        )
        server.wait(busy)


def pages():
    """Forms list the uploads, so there are as many of those."""
    store = Store(folder := scratch() / "many")
    folder.mkdir()
    for number in range(1000):
        job = Job(name=f"Job {number}", page="extract", state="cancelled")
        for thing in [job, Thing(kind=("proteins", "table")[number % 2], name=f"{number}.txt", files=["a"])]:
            store.begin(thing)
            store.save(thing)
    row = table("Pages with 1,000 jobs and 1,000 uploads stored, slowest of 5", "Page", "Seconds")
    with serving(folder) as server:
        for page in ("/", "/library", "/extract", "/train", "/predict", f"/jobs/{job.id}"):
            row(page[:8], max(timed(lambda page=page: server.get(page).raise_for_status()) for _ in range(5)))


def pasted():
    """Proteins that were not searched before."""
    command("db", "index", database())
    row = table("From pasting to the result page, seconds", "Job", "Median", "Slowest")
    with serving("jobs", "--db", database(), cores=None) as server:
        form = {"db": database().name}
        model = model_in(
            web(
                server,
                "train",
                form
                | {"profiles_kept": "example-proteins", "pairs_kept": "example-pairs", "split": "random"},
            )
        )
        every = [letters for letters in read_fasta(database()).values() if 100 <= len(letters) <= 600]
        fresh = iter(random.sample(every, 30))
        for title, job in (
            ("One protein's profile", lambda: web(server, "profile", form | {"profiles_text": next(fresh)})),
            (
                "Two proteins' prediction",
                lambda: web(server, "predict", {"model": model, "first": next(fresh), "second": next(fresh)}),
            ),
        ):
            times = [timed(job) for _ in range(9)]
            row(title, statistics.median(times), max(times))


def building():
    """The example from an empty cache, indexing included. profiles.py times the engines on Swiss-Prot."""
    row = table("The example's 72 proteins from an empty cache, seconds", "Engine", "API", "Command")
    command("example")
    with empty_cache() as cache:
        for engine in ("embedded", "hmmer", "psiblast", "hybrid", "mmseqs"):
            cells = []
            for job in (
                lambda engine=engine: list(pssmkit.build_profiles(*EXAMPLE[::2], engine)),
                lambda engine=engine: command("build", *EXAMPLE, "--engine", engine, "-o", "x.profiles"),
            ):
                cells.append(timed(job))
                shutil.rmtree(cache)
            row(f"`{engine}`", *cells)


def prediction():
    """The web app evaluates and trains in one job, so all three do."""
    row = table("Seconds", "Job", "API", "Command", "Web")
    with serving("jobs", cores=None) as server:
        command("example")
        command("build", *EXAMPLE, "-o", "example.profiles")
        pd.read_csv(dataset("human") / "pairs.tsv", sep="\t").sample(3000, random_state=0).to_csv(
            "human.csv", index=False
        )
        for title, task, input, known in (
            ("example pairs", "ppi", "example.profiles", "example/pairs.tsv"),
            ("3,000 human pairs", "ppi", built("human"), "human.csv"),
            ("example classes", "classify", "example.profiles", "example/labels.tsv"),
            (
                "1,075 DNA-binding classes",
                "classify",
                dataset("pdb1075") / "pssms.zip",
                dataset("pdb1075") / "train.tsv",
            ),
        ):
            _predictor(row, server, title, task, input, known)


def _predictor(row, server, title, task, input, known):
    api, option = (learn, "--pairs") if task == "ppi" else (classify, "--labels")
    pairs, made = [known] if task == "ppi" else [], {}

    def by_api():
        api.evaluate(input, known, split="random", folds=3)
        learn.save_model(api.train(input, known), "x.model")

    def by_command():
        command(task, "evaluate", input, option, known, "--split", "random", "--folds", 3, "-o", "evaluation")
        command(task, "train", input, option, known, "-o", "x.model")

    def by_web():
        form = {"task": task, "split": "random", "folds": 3}
        made["model"] = model_in(web(server, "train", form, profiles=input, **{option[2:]: known}))

    row(f"Evaluate and train, {title}", timed(by_api), timed(by_command), timed(by_web))
    files = {"profiles": input} | ({"pairs": known} if pairs else {})
    row(
        f"Predict, {title}",
        best(lambda: learn.load_model("x.model").predict(input, *pairs), 1),
        best(
            lambda: command(
                task, "predict", input, "--model", "x.model", *(pairs and [option, known]), "-o", "x.csv"
            ),
            1,
        ),
        best(lambda: web(server, "predict", {"model": made["model"]}, **files), 1),
    )
    if pairs:
        row(
            f"Screen all pairs, model of {title}",
            timed(
                lambda: pssmkit.write_features(
                    learn.screen(learn.load_model("x.model"), input, top=100), "x.csv"
                )
            ),
            timed(lambda: command("ppi", "screen", input, "--model", "x.model", "--top", 100, "-o", "x.csv")),
            timed(lambda: web(server, "screen", {"model": made["model"], "top": 100}, profiles=input)),
        )
