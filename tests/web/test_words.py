"""Pasted text, messages and descriptors' names, without a server."""

import shlex
from pathlib import Path

import pytest
from samples import FORMATS
from websamples import PSSM
from webserver import text_of

from pssmkit.cli import app
from pssmkit.core.errors import InputError
from pssmkit.descriptors.catalog import CATALOG
from pssmkit.descriptors.matrix import SCALES
from pssmkit.web import glossary
from pssmkit.web.forms.fields import FIELDS
from pssmkit.web.forms.pages import PAGES
from pssmkit.web.forms.pasted import as_file
from pssmkit.web.forms.wording import blamed_field, reword
from pssmkit.web.models import own_database
from pssmkit.web.steps import command_line
from pssmkit.web.store import EXAMPLE_DATABASE

A, B = "MKAAELRKLTAEELKTKLVEQQQELFNLRFRHATAQLE", "MSGRGKGGKGLGKGGAKRHRKILRDNIQGITKPA"
LONG = (A + B)[:70]
TENS = [LONG[at : at + 10] for at in range(0, 70, 10)]


@pytest.mark.parametrize(
    ("text", "residues"),
    [
        (A, A),
        (A.lower(), A.lower()),
        (f"{LONG[:60]}\n{LONG[60:]}", LONG),
        (f"1 {' '.join(TENS[:6]).lower()}\n       61 {TENS[6].lower()}", LONG.lower()),
        (f"10 20 30 40 50\n{' '.join(TENS[:5])}\n\n60 70\n{' '.join(TENS[5:])}", LONG),
    ],
)
def test_one_sequence_needs_no_name(text, residues):
    assert as_file(text, "x", "profiles") == (f">x\n{residues}\n", "fasta")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{A}\n\n{B}\n\n{A}", "Empty lines"),
        (f"{LONG[:60]}\n\n{LONG[:60]}", "Empty lines"),
        (f"{A}\n{B}", "could be one protein, several"),
        (f"{A[:15]}\n{B[:15]}", "could be one protein, several"),
        (f"INS\n{A}", "a name and a protein"),
        (f"Insulin\n{A}", "'Insulin' is not a line of residues"),
        (f"my protein\n{A}", "'my protein' is not a line of residues"),
        (f"sp|P21243|PSA1_YEAST Proteasome\n{A}", "put > before it"),
        ("P21243", "this is an id"),
        ("P21243, P04911\nNP_000509.1", "these are ids"),
        (">mine\nP21243", "this is an id"),
        ("TP53", "not a line of residues"),
        ("ACTB", "looks like a name"),
    ],
)
def test_what_may_not_be_one_sequence_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        as_file(text, "x", "profiles")


def test_other_formats_are_left_to_the_readers():
    files = [
        file for pattern in ("*.sto", "*.aln", "*.mtx", "*.hhm", "*.hmm") for file in FORMATS.glob(pattern)
    ]
    assert len(files) >= 5
    for text in (
        PSSM.decode(),
        f"id,sequence\na,{A}",
        f"a {A}\nb {B}",
        *(file.read_text() for file in files),
    ):
        assert as_file(text.strip(), "x", "profiles")[0] == f"{text.strip()}\n"


@pytest.mark.parametrize(
    ("page", "message", "shown"),
    [
        (
            "extract",
            "profiles/a%3Cb.pssm, line 4: it is cut. To go on without it, use --on-error skip (or nan).",
            "a<b.pssm, line 4: it is cut. To go on without it, use “If a protein cannot be used: Skip it and list it”.",
        ),
        ("extract", "fpssm_pair needs --pairs.", "fpssm_pair needs “Pairs”."),
        (
            "extract",
            "Too long. Split such proteins, or use --engine embedded.",
            "Too long. Split such proteins.",
        ),
        ("build", "Too long. Use --engine embedded.", "Too long. Use “Search engine: Embedded”."),
        ("build", "It lacks memory. Make more available, and give --memory 2G.", "It lacks memory."),
        (
            "profile",
            "Too long. Choose a part with --start and --end.",
            "Too long. Choose a part with “From residue” and “To residue”.",
        ),
        (
            "train",
            "pasted/labels.txt: no. Use --column label=none.",
            "Pasted labels: no. Use “Columns: Label = none”.",
        ),
        ("train", "No. Leave out --test.", "No. Clear “Test set”."),
        (
            "train",
            "Off. The sites fit with --offset -1.",
            "Off. The sites fit with “Add to every position: -1”.",
        ),
        ("build", "No database. `pssmkit db download swissprot` fetches one.", "No database."),
        ("build", "The id 'a--db' has '--x' in it.", "The id 'a--db' has '--x' in it."),
    ],
)
def test_messages_get_the_forms_words(page, message, shown):
    assert reword(message, PAGES[page].fields) == shown


@pytest.mark.parametrize(
    ("error", "field"),
    [
        ({"message": "labels/pairs.tsv, line 2: bad. Use --on-error skip."}, "labels"),
        ({"message": "pasted/labels.txt: 1 id has no profile."}, "labels"),
        ({"message": "pasted/pasted.fasta, line 1: bad."}, "profiles"),
        ({"message": "p has 2 residues, but pssm_ac needs 11. Use --on-error skip."}, "descriptors"),
        ({"message": "Too few for 5 folds. Lower --folds."}, "folds"),
        ({"message": "labels/a.tsv: two could be the label.", "field": "columns"}, "columns"),
    ],
)
def test_errors_find_their_field(error, field):
    assert blamed_field(error, PAGES["train"].fields_for("classify")) == field


def test_every_field_has_words_and_fills_an_option_or_is_the_forms_own():
    own = {name for page in PAGES.values() for name in page.fields if page.option(name) is None}
    assert own == {"name", "aligned", "task", "format", "picture", "first", "second"}
    assert {name for page in PAGES.values() for name in page.fields} == set(FIELDS)


def test_only_the_servers_embeddings_are_offered(client):
    assert 'name="embedding"' not in client().get("/train").text
    assert '<option value="some/model">' in client(embeddings=("some/model",)).get("/train").text


def test_a_models_database_is_found_among_those_offered():
    offered = {"uniref.fasta": Path("now/uniref.fasta"), "database.fasta.gz": Path("own/database.fasta.gz")}
    for name, path, found in [
        ("uniref.fasta", None, offered["uniref.fasta"]),  # trained on a store
        ("uniref.fasta", "before/uniref.fasta", offered["uniref.fasta"]),
        ("other.fasta", "before/other.fasta", Path("before/other.fasta")),
        ("database.fasta.gz", "deleted job/example/database.fasta.gz", EXAMPLE_DATABASE),
        (None, None, None),
    ]:
        assert own_database({"database": name, "database_path": path}, offered) == found


def test_the_command_line_gives_back_the_options():
    options = {"descriptors": ["a:b=1", "c"], "offset": -1, "positive": "-", "multi_label": True, "folds": 3}
    step = {
        "command": "classify evaluate",
        "options": {"profiles": ["a b.pssm"], "seed": 0} | options,
        "output": "x",
    }
    parsed = app.parse_args(shlex.split(shlex.join(command_line(step))))[1]
    assert (parsed.args, parsed.kwargs) == ((["a b.pssm"],), options | {"output": "x"})


@pytest.mark.parametrize(
    ("query", "name"),
    {
        "PsePSSM": "pse_pssm",
        "AAC-PSSM": "aac_pssm",
        "PSSM-AAC": "aac_pssm",
        "trigram": "tri_gram_pssm",
        "auto covariance": "pssm_ac",
        "PSSM-DCT": "dct_pssm",
        "wavelet": "dwt_pssm",
        "k-separated-bigrams-PSSM": "k_separated_bigrams_pssm",
    }.items(),
)
def test_search_knows_the_names_in_papers(query, name):
    assert glossary.find(query)[0].name == name


def test_every_descriptor_has_a_page(client):
    visitor = client()
    assert (set(glossary.SCALES), set(glossary.OTHER_NAMES) - set(CATALOG)) == (set(SCALES), set())
    assert {visitor.get(f"/descriptors/{name}").status_code for name in CATALOG} == {200}
    page = text_of(visitor.get("/descriptors/pse_pssm?pse_pssm.lag=5"))
    for part in (
        "Q_g[j,j]",
        "Table 1, ref. 46",
        "120 per protein",
        "pse_pssm.lag_5.lag5_V",
        "1 / (1 + exp(-S[i,j]))",
    ):
        assert part in page
    assert "s_fpssm:max_score=7" in text_of(visitor.get("/descriptors/possum"))
    assert visitor.get("/descriptors/PsePSSM", follow_redirects=True).status_code == 200
    assert visitor.get("/descriptors/zzz").status_code == 404
