"""The form's words for each field. A field has the name of the request's option that it fills, if there is one."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Field:
    label: str
    hint: str = ""
    blank: str = ""
    """What leaving it empty means or, for a box to paste in, an example."""
    words: dict[str, str] = field(default_factory=dict)
    """For its choices. A field that is no option has these and no others."""
    holds: tuple[str, ...] = ()
    """For files: the kinds of thing that it takes. An upload becomes the first."""


_TABLE = ("table",)
_LEARNERS = {
    "svm": "Support vector machine",
    "logistic": "Logistic or ridge regression",
    "boosting": "Gradient boosting",
    "forest": "Random forest",
    "extra_trees": "Extra trees",
    "bagging": "Bagged trees",
}

FIELDS = {
    "name": Field("Name for this job", blank="After its input"),
    # Input
    "profiles": Field(
        "Proteins",
        "Paste or upload sequences (FASTA or a table), PSSMs or alignments. Many files may come as a zip.",
        ">P12345\nMKAAELRKLTAEELKTKLVEQQQELFN",
        holds=("proteins", "profiles"),
    ),
    "db": Field("Database to search with sequences"),
    "aligned": Field(
        "The FASTA is an alignment", "Each text or file then gives one profile, of its first protein."
    ),
    "sequences": Field(
        "Residues of the profiles",
        "FASTA of the same proteins, for profiles that have none.",
        holds=("proteins",),
    ),
    "ranges": Field("Parts of the proteins", "Protein, start and end.", "P12345  20  180", holds=_TABLE),
    "on_error": Field(
        "If a protein cannot be used",
        words={"stop": "Stop and name it", "skip": "Skip it and list it", "nan": "Leave its values NaN"},
    ),
    "engine": Field(
        "Search engine",
        words={
            "auto": "Recommended",
            "embedded": "Embedded",
            "psiblast": "PSI-BLAST (exact, far slower)",
            "hybrid": "MMseqs2, then PSI-BLAST",
            "mmseqs": "MMseqs2",
            "hmmer": "HMMER",
        },
    ),
    "iterations": Field("Iterations"),
    "evalue": Field("Largest E-value"),
    # Tables
    "pairs": Field("Pairs", "Two proteins on each line.", "P12345  Q67890\nP12345  O11111", holds=_TABLE),
    "labels": Field(
        "Labels",
        "Protein and label. For sites, put the position between them (P12345 S15 1); for variants, the mutation "
        "(P12345 A23V 0.4). Leave it empty if the sequences come with labels.",
        "P12345  nucleus\nQ67890  cytoplasm",
        holds=_TABLE,
    ),
    "sites": Field("Sites or variants", "Protein, then 123, S123 or A123V.", "P12345  S15", holds=_TABLE),
    "negatives": Field("Negatives", "The table above then lists the positives.", holds=_TABLE),
    "test": Field("Test set", "A second table like the first, whose rows are held out.", holds=_TABLE),
    "table": Field("Your own numbers", "A protein, then columns of numbers.", holds=_TABLE),
    "columns": Field("Columns"),
    "offset": Field("Add to every position", "If the table's numbering differs from the sequence's."),
    "other_sites": Field("Other residues are the negatives", "For a list of positive sites."),
    "multi_label": Field("Several labels per row", "Joined by “;”, or in several columns."),
    "positive": Field("Positive class", "Of two, the one that a high score stands for.", "The rarer one"),
    "negative_ratio": Field("Negatives to draw for each positive"),
    # Descriptors and pictures
    "descriptors": Field("Descriptors"),
    "window": Field("Window around each site", "In residues, for per-protein descriptors.", "None"),
    "encoding": Field("How a pair's two vectors become one"),
    "format": Field(
        "Format", words={"csv": "CSV", "tsv": "TSV", "csv.gz": "CSV, compressed", "parquet": "Parquet"}
    ),
    "kind": Field("View", blank="Overview", words={"heatmap": "Heat map", "logo": "Sequence logo"}),
    "picture": Field("Format", words={"png": "PNG", "svg": "SVG", "pdf": "PDF"}),
    "protein": Field("Protein, if there are several", blank="The first"),
    "start": Field("From residue"),
    "end": Field("To residue", blank="The last"),
    # Learning
    "task": Field(
        "What to predict",
        words={
            "ppi": "Interactions between proteins",
            "classify": "Classes of proteins, sites or variants",
            "regress": "A number for proteins, sites or variants",
        },
    ),
    "split": Field(
        "What is held out",
        blank="Recommended",
        words={
            "random": "Random rows, as most papers do",
            "protein": "Unseen proteins",
            "cluster": "Proteins with their homologues",
            "position": "Unseen positions",
            "given": "As the table's split column says",
        },
    ),
    "folds": Field("Folds", blank="5"),
    "seed": Field("Seed"),
    "baselines": Field("Baselines", words={"all": "All", "quick": "Only the quick ones"}),
    "drop_shared": Field("Take test sequences out of training", "With the table's own split."),
    "classifier": Field("Learner", blank="Recommended", words=_LEARNERS),
    "classifiers": Field("Learners to try", "With none ticked, two that suit the rows.", words=_LEARNERS),
    "metric": Field(
        "Rank by",
        blank="Recommended",
        words={name: name.upper() for name in ("auroc", "auprc", "mcc", "f1", "r2", "rmse", "mae")},
    ),
    "preset": Field(
        "Published protocol",
        blank="None",
        words={name: name.upper() for name in ("lcpssmmf", "pssmmf", "lcpssm_lag", "lcpssm_bp", "pssmcool")},
    ),
    "embedding": Field("Protein language model", "Its embedding joins the descriptors.", "None"),
    "force": Field("Accept profiles that were built differently", "The scores may then mislead."),
    # Predicting
    "model": Field("Model"),
    "first": Field("First protein", blank="MKAAELRKLTAEELKTKLVEQQQELF"),
    "second": Field("Second protein", blank="MSGRGKGGKGLGKGGAKRHRKILRDN"),
    "bait": Field("Baits", "Score only the pairs that include one of these ids.", "All pairs"),
    "top": Field("Keep the best pairs", blank="All"),
    "partners": Field("Best partners of each protein", blank="All"),
    "min_score": Field("Lowest score to keep"),
    "skip_known": Field("Leave out the pairs of the training table"),
    "self_pairs": Field("Pair each protein with itself too"),
}

FILE_FIELDS = tuple(name for name, each in FIELDS.items() if each.holds)
BORROWED = (*FILE_FIELDS, "model", "example")
"""The subfolders in which a job holds other things' files while it needs them."""

ROLES = {
    "protein": "Protein",
    "protein_a": "First protein",
    "protein_b": "Second protein",
    "label": "Label",
    "position": "Position",
    "mutation": "Mutation",
    "sequence": "Sequence",
    "split": "Split",
}


def word_for(name: str, choice: str) -> str:
    return FIELDS[name].words.get(choice) or choice.replace("_", " ").capitalize()
