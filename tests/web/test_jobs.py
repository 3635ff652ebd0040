"""Each kind of job over HTTP, against what is known of its input."""

import io
import itertools
import re
import zipfile

import numpy as np
import pytest
from websamples import LETTERS, PSSM, QUICK, fasta, parse_pssm, zipped
from webserver import errors, text_of

DATABASE = "database.fasta.gz"
SIMPLE = {"descriptors": "aac_pssm", "split": "random", "folds": 2, "baselines": "quick"}


def made_by(server, job):
    return re.search(r'id="use" href=".*?(\w{32})"', server.get(job).text)[1]


def kept(server, job, field="profiles"):
    page = server.get(job).text
    form = page if 'id="form"' in page else server.get(re.search(r'id="again" href="(.*?)"', page)[1]).text
    return re.findall(rf'name="{field}_kept" value="(.*?)" checked', form)


def test_built_profiles_are_downloaded_and_used_and_outlast_their_job(server, sample):
    files = zipped({f"{id}.fasta": fasta({id: letters}) for id, letters in sample.real.items()})
    job = server.run("build", {"db": DATABASE, "name": "Three"}, [("profiles", "fasta files.zip", files)])
    with zipfile.ZipFile(io.BytesIO(server.get(f"{job}/files/pssms.zip").content)) as archive:
        pssms = {
            name.removesuffix(".pssm"): parse_pssm(archive.read(name).decode()) for name in archive.namelist()
        }
    assert {id: letters for id, (letters, _) in pssms.items()} == sample.real
    store = made_by(server, job)
    server.post(f"/things/{job[6:]}/rename", {"name": "Three of yeast"})
    server.post(f"{job}/delete")
    assert "Three of yeast.profiles" in server.get(f"/things/{store}/download").headers["Content-Disposition"]
    job = server.run("extract", {"profiles_kept": store, "db": DATABASE, "descriptors": "aac_pssm"})
    rows = server.table(job, "features.csv")
    assert {row["id"] for row in rows} == set(sample.real)
    for row in rows:
        assert [float(row[f"aac_pssm.{a}"]) for a in LETTERS] == pytest.approx(
            pssms[row["id"]][1].mean(axis=0)
        )
    assert 'class="warning"' not in server.get(job).text


def test_a_picture_searches_only_its_protein_and_checks_the_name_first(server, sample):
    sequences = {id: letters[:-1] for id, letters in sample.real.items()}
    form = {"profiles_text": fasta(sequences), "db": DATABASE, "kind": "conservation"}
    job = server.start("profile", form | {"protein": "absent"})
    assert server.wait(job) == "failed"
    assert "No protein is called 'absent'" in errors(server.get(job))["protein"]
    assert "to search" not in server.get(f"{job}/messages").text
    job = server.run("profile", form | {"protein": (id := list(sequences)[1])})
    assert " 1 to search, 0 in" in server.get(f"{job}/messages").text
    assert parse_pssm(server.get(f"{job}/files/pssm/{id}.pssm").text)[0] == sequences[id]


def test_pasted_text_can_be_called_an_alignment(server):
    form = {"profiles_text": ">a\nMKVLAAGIEW\n>b\nMKVIAAGLEW\n>c\n--VIAAGLDW", "descriptors": "pssm_feature"}
    assert (
        len(server.table(server.run("extract", form | {"aligned": 1, "db": DATABASE}), "features.csv")) == 10
    )


def test_the_alignment_box_is_not_ignored_for_an_archive(server):
    files = [("profiles", "x.zip", zipped({"a.fasta": ">a\nMKVLAAGIEW\n>b\nMKVIAAGLEW\n"}))]
    job = server.start("extract", QUICK[0] | {"aligned": 1, "db": DATABASE}, files)
    assert server.wait(job) == "failed"
    assert "NAME.afa" in errors(server.get(job))["aligned"]


def test_a_deleted_upload_is_missed_and_refused_uploads_leave_nothing(server, folder):
    job = server.run("extract", QUICK[0], [("profiles", "secret plan.pssm", PSSM)])
    (upload,) = kept(server, job)
    assert server.get(f"/things/{upload}/download").content == PSSM
    server.post(f"/things/{upload}/delete")
    assert "secret plan.pssm (since deleted)" in text_of(server.get(job))
    before = set(folder.iterdir())
    response = server.post(
        "/extract", QUICK[0] | {"profiles_kept": upload}, [("profiles", "secret too.pssm", PSSM)]
    )
    assert "has been deleted" in errors(response)["profiles"]
    assert (set(folder.iterdir()), list(folder.glob("*/**/secret*"))) == (before, [])


def test_the_example_replaces_uploads_and_fills_the_form(server):
    form = {"example": 1, "descriptors": "pse_pssm", "pse_pssm.lag": "900", "profiles_text": "P12345"}
    job = server.start("extract", form | {"window": 3}, [("profiles", "unread.zip", b"")])
    assert server.wait(job) == "failed"  # before any search: a window needs sites
    assert "unread.zip" not in server.get(job).text
    assert kept(server, job) == ["example-proteins"]
    assert "--" not in "".join(errors(server.get(job)).values())


@pytest.mark.parametrize("format", ["csv", "csv.gz", "parquet"])
def test_every_row_is_on_some_page_and_skipped_proteins_are_counted(server, format):
    files = {f"p{number:02}.pssm": PSSM for number in range(30)} | {"cut.pssm": PSSM[:1500]}
    form = QUICK[0] | {"on_error": "skip", "format": format}
    job = server.run("extract", form, [("profiles", name, contents) for name, contents in files.items()])
    pages = [server.get(f"{job}?page={page}&columns=2") for page in (1, 2)]
    assert [id for page in pages for id in re.findall(r"<tr><td>(\w+)", page.text)] == [
        f"p{n:02}" for n in range(30)
    ]
    assert f"<td>{parse_pssm(PSSM.decode())[1][:, -1].mean():.4g}</td></tr>" in pages[1].text
    assert "30 rows and 21 columns" in text_of(pages[0])
    assert "Skipped: 1 protein cut.pssm" in text_of(pages[0])


def test_the_given_split_keeps_test_rows_out_of_the_model(server, sample):
    rows = [
        f"{line}\t{'test' if line[line.index(chr(9)) - 1] in '012' else 'train'}"
        for line in sample.labels().splitlines()
    ]
    form = SIMPLE | {"task": "classify", "split": "given", "folds": "", "classifier": "logistic"}
    job = server.run(
        "train", form | {"labels_text": "\n".join(["id\tlabel\tsplit", *rows])}, [sample.alignments()]
    )
    model = made_by(server, trained := job)
    predicted = server.run("predict", {"model": model}, [sample.alignments()])
    known = {row["id"]: row["known"] for row in server.table(predicted, "predictions.csv")}
    assert known == {id: "no" if id[-1] in "012" else "yes" for id in sample.made}

    files = [("profiles", f"{id}.fasta", fasta({id: letters})) for id, letters in sample.real.items()]
    job = server.run("predict", {"model": model, "db": DATABASE, "force": 1}, files)
    assert [row["id"] for row in server.table(job, "predictions.csv")] == list(sample.real)

    server.post(f"{trained}/delete", {"also": model})
    again = server.get(f"/predict?like={predicted[6:]}")
    assert "That model was deleted" in errors(again)["model"]
    assert re.search(rf'value="{model}" selected>Model of made up.zip.* \(no longer here\)', again.text)


def test_errors_stand_at_their_field(server, sample):
    train = {"task": "classify", "labels_text": sample.labels()}
    for page, form, field in [
        ("profile", {"start": 500}, "start"),
        ("train", train | {"split": "given"}, "split"),
        ("train", train | {"labels_text": f"{sample.labels()}absent\tbasic"}, "labels"),
        ("train", train | {"task": "regress"}, "columns"),
        ("extract", {"descriptors": "pse_pssm", "pse_pssm.lag": 100}, "descriptors"),
        ("extract", {"descriptors": "edp", "profiles_text": sample.made["basic0"], "db": ""}, "db"),
    ]:
        job = server.start(page, form, [sample.alignments()])
        assert server.wait(job) == "failed"
        response = server.get(job)
        assert list(errors(response)) == [field]
        assert " --" not in text_of(response)
        assert 'id="delete"' in response.text


def test_numbers(server, sample):
    charge = {id: sum(map(s.count, "KR")) - sum(map(s.count, "DE")) + 0.5 for id, s in sample.made.items()}
    labels = "".join(f"{id}\t{number}\n" for id, number in charge.items())
    form = SIMPLE | {"task": "regress", "labels_text": labels, "classifier": "logistic"}
    job = server.run(
        "predict",
        {"model": made_by(server, server.run("train", form, [sample.alignments()]))},
        [sample.alignments()],
    )
    rows = server.table(job, "predictions.csv")
    assert (
        np.corrcoef([(charge[row["id"]], float(row["predicted"])) for row in rows], rowvar=False)[0, 1] > 0.9
    )
    assert "nine times in ten" in text_of(server.get(job))


def test_several_labels_compared(server, sample):
    labels = "".join(f"{id}\t{id[:-1]}{';odd' * (int(id[-1]) % 2)}\n" for id in sample.made)
    form = SIMPLE | {"descriptors": ["aac_pssm", "svd_pssm"], "classifiers": "logistic", "multi_label": 1}
    job = server.start("compare", form | {"labels_text": labels}, [sample.alignments()])
    assert server.wait(job) == "ready"
    assert all(f"{name}: 10" in text_of(server.get(job)) for name in ("basic", "acidic", "odd"))
    server.post(f"{job}/start")
    assert server.wait(job) == "done"
    ranking = server.get(f"{job}/files/evaluation/comparison.tsv").text
    assert ranking.index("aac_pssm") < ranking.index("svd_pssm")


def test_variants(server, sample):
    letters = sample.made["basic0"]
    changes = [f"{old}{at}{new}" for at, old in enumerate(letters, 1) for new in "PA" if new != old]
    labels = "".join(
        f"basic0\t{change}\t{'harmful' if change[-1] == 'P' else 'benign'}\n" for change in changes
    )
    form = {
        "task": "classify",
        "folds": 2,
        "baselines": "quick",
        "classifier": "logistic",
        "labels_text": labels,
    }
    model = made_by(server, server.run("train", form, [sample.alignments(["basic0"])]))
    job = server.run("predict", {"model": model}, [sample.alignments(["acidic0"])])
    assert "760 rows" in text_of(page := server.get(job))
    assert "".join(re.findall(r'y="52">(\w)', page.text)) == sample.made["acidic0"]


def test_interactions(server, sample):
    pairs = [(a, b, int(a[0] != b[0])) for a, b in itertools.combinations(sample.made, 2)]
    table = "".join(f"{a}\t{b}\t{label}\n" for a, b, label in pairs)
    form = SIMPLE | {"task": "ppi", "pairs_text": table, "split": "", "classifier": "logistic"}
    job = server.run("train", form, [sample.alignments()])
    assert "Predictions for unseen proteins" in server.get(job).text
    assert server.get(f"{job}/files/evaluation/predictions-protein.tsv").text.startswith("protein_a\t")
    model = made_by(server, job)

    job = server.run("screen", {"model": model, "bait": "basic0", "top": 10}, [sample.alignments()])
    assert {row["protein_b"] for row in server.table(job, "predictions.csv")} == {
        f"acidic{n}" for n in range(10)
    }
    assert "The probability that the two interact" in text_of(server.get(job))

    assert (
        "is an id"
        in errors(server.post("/predict", {"model": model, "first": "P21243", "second": "P04911"}))["first"]
    )
    first, second = sample.made["basic1"], f">sp|P1|TWO a title\n{sample.made['acidic1']}"
    job = server.run(
        "predict", {"model": model, "first": first, "second": second, "db": DATABASE, "force": 1}
    )
    (row,) = server.table(job, "predictions.csv")
    assert (row["protein_a"], row["protein_b"], row["predicted"]) == ("first_protein", "sp|P1|TWO", "1")
