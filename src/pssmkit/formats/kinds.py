"""Files that pssmkit does not read, each named with what to do instead."""

import re

_EXPORT = "Export the sequences as FASTA, or the matrices as .npy or text."
_TO_FASTA = "Convert it to FASTA, as Biopython's SeqIO.convert does."
_TO_ALIGNMENT = "Convert it to aligned FASTA (.afa), as Biopython's AlignIO.convert or EMBOSS's seqret does."
_UNPACK = "Unpack it first."

_BINARY = {
    rb"\x80[\x02-\x05]": "a Python pickle, which is never loaded. Save the arrays with numpy.savez.",
    rb"\x89HDF\r\n": f"an HDF5 file. {_EXPORT}",
    rb"MATLAB \d": f"a MATLAB file. {_EXPORT}",
    rb"RD[XAB][23]\n|X\n\0\0\0[\x02\x03]": f"an R data file (.RData or .rds). {_EXPORT}",
    rb"PAR1": f"a Parquet table. {_EXPORT}",
    rb"ARROW1|FEA1": f"an Arrow or Feather table. {_EXPORT}",
    rb".{4}\0{4}\{\"": f"a safetensors file. {_EXPORT}",
    rb"PK\x03\x04.{26}[^\0]{0,200}?/data\.pkl": f"a PyTorch file, which is never loaded. {_EXPORT}",
    rb"PK\x03\x04.*?word/": "a Word document. Save it as plain text.",
    rb"PK\x03\x04.*?(xl/|Content_Types|docProps/|opendocument)|\xd0\xcf\x11\xe0": (
        f"an Excel workbook or another Office document. {_EXPORT}"
    ),
    rb"PK\x03\x04|.{257}ustar": f"an archive, where a single file is needed. {_UNPACK}",
    rb"7z\xbc\xaf": f"a 7-Zip archive. {_UNPACK}",
    rb"Rar!\x1a": f"a RAR archive. {_UNPACK}",
    rb"\x28\xb5\x2f\xfd": f"compressed with Zstandard. {_UNPACK}",
    rb"\x1f\x9d|\x1f\x8b|\x04\x22\x4d\x18": f"compressed twice, or with LZ4 or Unix compress. {_UNPACK}",
    rb"%PDF-": f"a PDF document. {_EXPORT}",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture. Check the path.",
    rb"[\xb6-\xbb]\xb3\xed\xe8|\xe8\xed\xb3[\xb6-\xbb]": "a binary HMMER model. Convert it with hmmconvert -a.",
    rb"\x30\x80\xa0\x80": "a binary ASN.1 file. Run psiblast with -out_ascii_pssm FILE.",
    rb"\0\0\0[\x04\x05]\0\0\0[\0\x01]": "part of a BLAST database. Give that with --db.",
    rb"..\0\0[A-Z]{10}|\0\0..[A-Z]{10}": "a binary checkpoint of blastpgp -C. Run blastpgp with -Q FILE.",
}
_TEXT = {
    rb"\s*(# )?(PSIBLAST|BLASTP) \d|<\?xml.*BlastOutput|(\S+\t){2}[\d.]+(\t\d+){7}\t": (
        "a BLAST search report, not a profile. Run psiblast with -out_ascii_pssm FILE."
    ),
    rb"Query +\S.*\nMatch_columns": "an HH-suite result (.hhr), not a profile. Run hhblits with -ohhm FILE.",
    rb"# (jackhmmer|phmmer|hmmsearch|hmmscan) ::": (
        "a HMMER search report, not a profile. Run jackhmmer with -A FILE to save the alignment."
    ),
    rb"HMMER2": "a HMMER2 model. Convert it with hmmconvert.",
    rb"%%MatrixMarket": "a Matrix Market file, not PSIPRED's .mtx. Make that with chkparse.",
    rb"\s*(!!AA_MULTIPLE_ALIGNMENT|PileUp\b)|(?!\s*>).{0,1000}?\bMSF: +\d+ +Type:": (
        f"an alignment in GCG's MSF format. {_TO_ALIGNMENT}"
    ),
    rb"\s*#(?i:nexus)": f"a NEXUS file. {_TO_ALIGNMENT}",
    rb"\s*#(?i:mega)\s": f"an alignment in MEGA's format. {_TO_ALIGNMENT}",
    rb"\s*\d+[ \t]+\d+[ \tIS\r]*\n\s*\S+[ \t]*[A-Za-z-]{10}": f"an alignment in PHYLIP's format. {_TO_ALIGNMENT}",
    rb"\s*\[ID\]\s+\S+\s+\[PRIMARY\]": (
        "a ProteinNet file, whose profiles are frequencies. Build profiles from its [PRIMARY] sequences, as FASTA."
    ),
    rb"\s*LOCUS {3}": f"a GenBank or GenPept record. {_TO_FASTA}",
    rb"\s*ID {3}\S+.*\n(AC|XX)\b": f"a UniProt or EMBL flat file. {_TO_FASTA}",
    rb"(HEADER {4}|REMARK [ \d]{3}|MODEL +\d+\s|CRYST1 |ATOM +\d+ )": f"a structure in PDB format. {_TO_FASTA}",
    rb"\s*data_\S*\s+(#|_|loop_)": f"a structure in mmCIF format. {_TO_FASTA}",
    rb"@\S.*?\n[A-Za-z]+\r?\n\+": "FASTQ, which holds sequencing reads. Give protein sequences as FASTA.",
    rb"##gff-version": "a GFF annotation. Extract the proteins as FASTA, as gffread -y does.",
    rb"\s*MEME version": "a MEME motif file, not a protein's profile. Give L x 20 log-odds.",
    rb"# PSIPRED [VH]FORMAT": "PSIPRED's prediction, not a profile. Give the .mtx that it was made from.",
    rb"version https://git-lfs": "a Git LFS pointer, not the data. Fetch that with git lfs pull.",
    rb"\s*(?i:<!doctype html|<html)": "a web page (HTML), not the data. Download the raw file.",
    rb"\s*<\?xml": f"an XML file. {_EXPORT}",
    rb"\{\\rtf": "a rich text (RTF) document. Save it as plain text.",
    rb"\s*(\[\s*)?\{\s*\"|\s*\[\s*\[": f"a JSON file. {_EXPORT}",
}
_BINARY_SIGNS, _TEXT_SIGNS = (
    [(re.compile(pattern, re.DOTALL), name) for pattern, name in kinds.items()] for kinds in (_BINARY, _TEXT)
)
_UTF_16 = re.compile(rb"\xff\xfe|\xfe\xff|(?:[\t-~]\0){8}|(?:\0[\t-~]){8}")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")


def binary_kind(head: bytes) -> str | None:
    """A cause and a remedy, unless the file is text in an encoding of single bytes."""
    if _UTF_16.match(head):
        return "it is UTF-16 text. Save it again with the encoding UTF-8."
    if name := next((name for sign, name in _BINARY_SIGNS if sign.match(head)), None):
        return f"it is {name}"
    if len(_CONTROL.findall(head)) * 50 > len(head):
        return f"it is a binary file of a kind that pssmkit does not read. {_EXPORT}"
    return None


def text_kind(head: bytes) -> str | None:
    """A cause and a remedy, if the file is in a text format that is known but not read."""
    return next((f"it is {name}" for sign, name in _TEXT_SIGNS if sign.match(head)), None)
