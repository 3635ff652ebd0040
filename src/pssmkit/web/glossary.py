"""The words around the descriptors: their notation, their sources, and the names that papers use."""

import re

from pssmkit.descriptors.base import LCPSSMMF, PSSMCOOL, Descriptor
from pssmkit.descriptors.catalog import list_descriptors
from pssmkit.descriptors.parameters import as_text

DESCRIPTORS = {descriptor.name: descriptor for descriptor in list_descriptors()}

SET_SUMMARIES = {
    "all": "Every per-protein descriptor",
    "pssmcool": "PSSMCOOL's Table 1, corrected",
    "possum": "POSSUM's, with the parameters that give its numbers",
}

PAPERS = {
    PSSMCOOL: "PSSMCOOL: a comprehensive R package for generating evolutionary-based descriptors of protein sequences "
    "from PSSM profiles. Biol Methods Protoc 7:bpac008. Cite the paper that its table credits too.",
    LCPSSMMF: "An Efficient Feature Extraction Technique Based on Local Coding PSSM and Multifeatures Fusion for "
    "Predicting Protein-Protein Interactions. Evol Bioinform 15.",
}

SCALES = {
    "raw": "The scores as they are.",
    "logistic": "`1 / (1 + exp(-S[i,j]))`, between 0 and 1.",
    "minmax": "`S` mapped onto 0 to 1 by its smallest and largest entry.",
    "row_zscore": "Each score less its row's mean, over its row's standard deviation.",
    "frequency": "PSI-BLAST's observed percentages, over 100.",
    "probability": "The frequencies that the scores imply: `background[j] * 2^(S[i,j] / 2)`, each row summing to 1.",
}

SYMBOLS = {
    "`mean[j]`": "The mean of column j of `P`.",
    "`B_g[a,b]`": "The sum of `P[i,a] * P[i+g,b]`.",
    "`Q_g[a,b]`": "The mean of `(P[i,a] - P[i+g,b])^2`.",
    "`V_g[a,b]`": "The mean of `(P[i,a] - mean[a]) * (P[i+g,b] - mean[b])`.",
    "`R[a,j]`, `n[a]`": "The sum of `P[i,j]` over the rows whose residue is a, and their number.",
    "Order (a, b)": "b varies fastest.",
    "Blocks": "Each of t blocks has `floor(L/t)` rows, and `remainder` says where the rest go.",
    "Windows": "One of width w at row i starts at `i - floor(w/2)`. Rows outside the protein are zeros.",
    "Local coding": "The first, last and middle `floor(3L/4)` rows, then all rows, stacked.",
}

# Only those that case, hyphens and word order do not already give.
OTHER_NAMES = {
    "aac_pssm": ["amino acid composition"],
    "dpc_pssm": ["dipeptide composition", "bigram"],
    "aadp_pssm": ["amino acid and dipeptide composition"],
    "tpc": ["transition probability composition"],
    "aatp": ["amino acid and transition probability composition"],
    "k_separated_bigrams_pssm": ["KSB", "k-spaced bigrams", "bigram probabilities"],
    "tri_gram_pssm": ["3-gram"],
    "pssm_acc": ["auto cross covariance", "ACC-PSSM"],
    "eedp": ["evolutionary difference formula"],
    "edp": ["evolutionary difference formula"],
    "medp": ["evolutionary difference formula"],
    "pse_pssm": ["pseudo PSSM", "pseudo position-specific scoring matrix"],
    "rpssm": ["reduced PSSM"],
    "dp_pssm": ["directional property"],
    "pssm_ac": ["auto covariance", "AC-PSSM"],
    "pssm_cc": ["cross covariance", "CC-PSSM"],
    "mbmgac_pssm": ["Moreau-Broto, Moran and Geary autocorrelation"],
    "rpm_pssm": ["residue probing method"],
    "s_fpssm": ["filtered PSSM"],
    "d_fpssm": ["filtered PSSM"],
    "ab_pssm": ["average blocks"],
    "cs_pse_pssm": ["consensus sequence and segmented pseudo PSSM", "CSP-SegPseP-SegACP"],
    "pssm_sd": ["segmented distribution"],
    "pssm_seg": ["segmented auto covariance", "PSSM-SAC"],
    "soma_pssm": ["second-order moving average"],
    "dmaca_pssm": ["DFMCA-PSSM"],
    "grey_pssm_pseaac": ["gray PSSM", "pseudo amino acid composition"],
    "dct_pssm": ["discrete cosine transform"],
    "dwt_pssm": ["discrete wavelet transform"],
    "lpc_pssm": ["linear predictive coding"],
    "svd_pssm": ["singular value decomposition"],
    "pssm_dt": ["distance transformation"],
    "lcpssmmf": ["local coding PSSM and multifeatures fusion"],
    "pssm_window": ["sliding window"],
    "conservation": ["Shannon entropy"],
}


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def find(query: str) -> list[Descriptor]:
    """Those whose names or summary hold every word of the query. An exact name comes first."""
    whole = _letters(query)
    words = [word for word in re.split(r"[\W_]+|pssm", query.lower()) if word] or [whole]

    def rank(descriptor: Descriptor) -> int | None:
        names = [_letters(name) for name in (descriptor.name, *OTHER_NAMES.get(descriptor.name, ()))]
        if whole.replace("pssm", "") in (name.replace("pssm", "") for name in names):
            return 0
        places = (
            " ".join(names),
            " ".join([*names, _letters(descriptor.summary), _letters(descriptor.cite)]),
        )
        return next((at for at, text in enumerate(places, 1) if all(word in text for word in words)), None)

    ranks = {name: at for name, each in DESCRIPTORS.items() if (at := rank(each)) is not None}
    return [DESCRIPTORS[name] for name in sorted(ranks, key=ranks.__getitem__)]


def descriptor_of_column(column: str) -> str | None:
    return next((part for part in column.split(".") if part in DESCRIPTORS), None)


def settings_of(descriptor: Descriptor) -> dict[str, str]:
    """Its parameters as a form's fields hold them."""
    return {f"{descriptor.name}.{key}": as_text(getattr(descriptor, key)) for key in descriptor.parameters()}


def size_of(descriptor: Descriptor) -> str:
    return "text" if descriptor.kind == "text" else f"{descriptor.width:,} per {descriptor.kind}"
