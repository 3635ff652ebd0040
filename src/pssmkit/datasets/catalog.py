"""Which sets there are, where they live, and whom they credit."""

from collections.abc import Callable
from dataclasses import dataclass

from pssmkit.core.errors import UsageError, did_you_mean
from pssmkit.datasets import conversions
from pssmkit.datasets.sources import Files, Source

_NO_LICENCE = "None is stated. Ask the authors before you pass the data on."


@dataclass(frozen=True, kw_only=True)
class Dataset:
    summary: str
    credit: str
    licence: str
    notes: tuple[str, ...]
    """What to know before trusting a figure from this set."""
    usage: str
    sources: tuple[Source, ...]
    convert: Callable[[Files], Files]


DATASETS = {
    "yeast": Dataset(
        summary="Interactions: Guo's S. cerevisiae core set of DIP, 11,188 pairs of 2,530 proteins",
        credit="Guo et al. 2008, Nucleic Acids Res 36:3025; DIP (Salwinski et al. 2004).",
        licence=_NO_LICENCE,
        notes=(
            "1,336 proteins occur only in positive pairs, so a random split rewards remembering proteins.",
            "Names are the UniProt accessions that DIP gave, or DIP's own where it gave none or gave one twice.",
            "4 pairs carry both labels. The 212 self-pairs are all positive.",
            "The 'Guo yeast' file distributed with PIPR is another set; figures on the two cannot be compared.",
        ),
        usage="pssmkit ppi evaluate proteins.fasta --db swissprot --pairs pairs.tsv -o report",
        sources=(
            Source(
                repository="QUST-AIBBDRC/GcForest-PPI",
                commit="203a7c5377df391b501c0a66ff4bef2d73342a10",
                paths=tuple(
                    f"Dataset/Scerevisiae/{kind}_protein{side}.mat" for kind in "PN" for side in "AB"
                ),
                sha256="4a69aa03954d8e9341d251dace0e26630b77d15de02cdb43ef724b65ffba4c92",
            ),
            Source(
                repository="xal2019/DeepFE-PPI",
                commit="684377647fa6ada14f837b23860214b34779cfbb",
                paths=tuple(
                    f"dataset/11188/{kind}/Protein_{side}.txt"
                    for kind in ("positive", "negative")
                    for side in "AB"
                ),
                sha256="5b1911807abf632393752e1f59631bd32edb67b1d0d9942d1837e9920da3b12a",
            ),
        ),
        convert=conversions.yeast,
    ),
    "human": Dataset(
        summary="Interactions: 8,161 human pairs of 2,835 proteins",
        credit="Pan et al. 2010, J Proteome Res 9:4992; Huang et al. 2015, BioMed Res Int 2015:902198.",
        licence=_NO_LICENCE,
        notes=(
            "Negative pairs use only 661 proteins, so a random split rewards remembering proteins. "
            "For a model to use on new proteins, train on bernett.",
        ),
        usage="pssmkit ppi evaluate proteins.fasta --db swissprot --pairs pairs.tsv -o report",
        sources=(
            Source(
                repository="thnhan/DeepCF-PPI",
                commit="375929a5255efdfe0af9fd4c9752c7ba5e5028c6",
                paths=tuple(
                    f"datasets/Human8161/{name}.txt" for name in ("uniprotein", "positive", "negative")
                ),
                sha256="dabaad76d00d12f5593cbe3acd9ea46a9c0df87b203811e4b391ba5df15ae51e",
            ),
        ),
        convert=conversions.human,
    ),
    "bernett": Dataset(
        summary="Interactions: the leakage-free human gold standard, 274,500 pairs of 11,019 proteins",
        credit="Bernett, Blumenthal and List 2024, Brief Bioinform 25:bbae076; doi:10.6084/m9.figshare.21591618.v3.",
        licence="MIT for this copy (see LICENSE). The original's terms are on its figshare page.",
        notes=(
            "No protein is in two of train, validation and test. Half of each split's pairs are positive.",
        ),
        usage="pssmkit ppi evaluate proteins.fasta --db swissprot --pairs pairs.tsv --split given -o report",
        sources=(
            Source(
                repository="Wang-lab-UCSD/TUnA",
                commit="8cd8b079cae26ae6f431adaf9dcae591ba401d1a",
                paths=(
                    *(f"data/processed/bernett/Intra{part}_dictionary.tsv" for part in "012"),
                    *(
                        f"data/raw/bernett/Intra{part}_{kind}_rr.txt"
                        for part in "012"
                        for kind in ("pos", "neg")
                    ),
                    "LICENSE",
                ),
                sha256="c1a73e594b4720a73cac94a369a94befba829c6fbb4faba37531c70b479e82b8",
            ),
        ),
        convert=conversions.bernett,
    ),
    "pdb1075": Dataset(
        summary="DNA-binding proteins: PDB1075 (train) and PDB186 (test), with PSI-BLAST PSSMs",
        credit="Liu et al. 2014, PLoS ONE 9:e106691; Lou et al. 2014, PLoS ONE 9:e86703; "
        "PSSMs from iDBP-DEP, doi:10.1002/minf.202000006.",
        licence=_NO_LICENCE,
        notes=(
            "train.tsv is PDB1075 alone, on which published cross-validation figures stand.",
            "75 of PDB186's 93 positives are also in PDB1075, letter for letter.",
            "Seven entries of proteins.fasta are DNA (1AOII, 3THWD, 4FCYC, 4GNXK, 4GNXL, 4JJNI, 4JJNJ): to search "
            "with it, add --on-error skip. The PSSMs of these and of 2RAUA are those of other proteins of the set.",
        ),
        usage="pssmkit classify evaluate pssms.zip --labels train.tsv -o report",
        sources=(
            Source(
                repository="Zll-codeside/iDBP-DEP",
                commit="51b5e4ce420e47e63634b5deb160e7708e062e73",
                paths=tuple(
                    f"Data/{part}/{part}_seqs_PSSM/{name}"
                    for part in ("PDB1075", "PDB186")
                    for name in ("Positive.fasta", "Negative.fasta", "?_PSSM/*.pssm")
                ),
                archive=True,
                sha256="f347fed6f3aad2c515bb609e015f298f1685e8172e88f105202be83ac492a12a",
            ),
        ),
        convert=conversions.pdb1075,
    ),
    "binding_sites": Dataset(
        summary="Protein-binding residues: Dset_186, Dset_72 and PDBset_164, 422 proteins with PSSMs",
        credit="Zeng et al. 2020, Bioinformatics 36:1114 (DeepPPISP).",
        licence="MIT (see LICENSE).",
        notes=("All 88,040 residues are here. DeepPPISP's own lists of residues cover 84,979 of them.",),
        usage="pssmkit classify evaluate profiles.npz --sequences proteins.fasta --labels labels.tsv "
        "--split given -o report",
        sources=(
            Source(
                repository="CSUBioGroup/DeepPPISP",
                commit="549b2b9ba9a827de328152f443e4b61e311dc4d6",
                paths=(
                    *(
                        f"data_cache/dset{part}_{kind}.pkl"
                        for part in (186, 164, 72)
                        for kind in ("sequence_data", "pssm_data", "label")
                    ),
                    "data_cache/all_dset_list.pkl",
                    "data_cache/testing_list.pkl",
                    "LICENSE.txt",
                ),
                sha256="d0c619df1b0e3993deddb4a61f668593fd786d3d7e55a4fc85e931217b4ea782",
            ),
        ),
        convert=conversions.binding_sites,
    ),
    "solubility": Dataset(
        summary="A number per protein: eSOL's solubility of 3,147 E. coli proteins",
        credit="Niwa et al. 2009, PNAS 106:4201; the split is from Chen et al. 2021, J Cheminform 13:7 (GraphSol).",
        licence="MIT (see LICENSE).",
        notes=(
            "Three genes were measured twice; their second rows are dcuC_2, gatA_2 and ykgM_2.",
            "8 test sequences are also in training.",
        ),
        usage="pssmkit regress evaluate proteins.fasta --db swissprot --labels labels.tsv --split given -o report",
        sources=(
            Source(
                repository="jcchan23/GraphSol",
                commit="43be8f6e761d751c675c1bb3a5691b785215fff4",
                paths=("Data/eSol_train.csv", "Data/eSol_test.csv", "LICENSE"),
                sha256="722d60f4b097cf105c40de05eda4e52c104ab432c0e199cf00dd5e24e7f48d92",
            ),
        ),
        convert=conversions.solubility,
    ),
    "tem1": Dataset(
        summary="A number per variant: the fitness of 4,996 substitutions in TEM-1 beta-lactamase",
        credit="Stiffler, Hekstra and Ranganathan 2015, Cell 160:882.",
        licence="MIT for this copy (see LICENSE).",
        notes=("The label is the source's column '2500'. Positions count from the start of UniProt P62593.",),
        usage="pssmkit regress evaluate proteins.fasta --db swissprot --labels labels.tsv -o report",
        sources=(
            Source(
                repository="facebookresearch/esm",
                commit="2b369911bb5b4b0dda914521b9475cad1656b2ac",
                paths=("examples/variant-prediction/data/BLAT_ECOLX_Ranganathan2015.csv", "LICENSE"),
                sha256="3024c6d9842efde42a7e282ccbd6240ae6f4ac04255150c647aa1b903c4a268a",
            ),
        ),
        convert=conversions.tem1,
    ),
    "pssmcool": Dataset(
        summary="PSSMCOOL's case study: 1,728 pairs and 630 PSI-BLAST PSSMs; not a usable benchmark",
        credit="Mohammadi et al. 2022, Biol Methods Protoc 7:bpac008.",
        licence="GPL-3.",
        notes=(
            "Every negative pair contains P35609 or Q9UBF9, so a classifier need only recognise two proteins.",
            "Titin (Q8WZ42) and its pairs are left out. 139 rows repeat others.",
        ),
        usage="pssmkit extract pssms.zip -d pssmcool -o features.csv",
        sources=(
            Source(
                repository="BioCool-Lab/PSSMCOOL",
                commit="65e1c4e91cfdda6a7d0c715ded9910f50bf3a390",
                paths=tuple(
                    f"classification-code-data/{name}"
                    for name in ("positive.csv", "negative.csv", "all_needed_pssms90/*.pssm")
                ),
                unwanted=("classification-code-data/all_needed_pssms90/Q8WZ42.fasta.pssm",),
                archive=True,
                sha256="eca84d4fec5a960131e27e20a7207f3be26ed2ddbcb4ed69142f741279158df2",
            ),
        ),
        convert=conversions.pssmcool,
    ),
}


def find_dataset(name: str) -> Dataset:
    if (dataset := DATASETS.get(name.lower().replace("-", "_"))) is None:
        raise UsageError(
            f"There is no data set {name!r}.{did_you_mean(name, DATASETS)} Choose from {', '.join(DATASETS)}."
        )
    return dataset


def listing() -> str:
    width = max(map(len, DATASETS))
    lines = [f"{name:{width}}  {dataset.summary}" for name, dataset in DATASETS.items()]
    return "\n".join([*lines, "", "Fetch one with: pssmkit datasets download NAME -o FOLDER"])
