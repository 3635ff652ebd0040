"""The database of all our figures: the Swiss-Prot entries of January 2014 that have a GO term.

UniProt's current release changes every few weeks. This one stays put in Debian's metastudent-data package, as
three overlapping BLAST databases. The sequences are the UniProt Consortium's, under CC BY 4.0.
"""

import hashlib
import io
import os
import tarfile
from pathlib import Path

from pssmkit.runtime.atomic import atomic_file
from pssmkit.search.download import fetch_file

DEBIAN = "https://deb.debian.org"
PACKAGE = "debian/pool/main/m/metastudent-data/metastudent-data_2.0.1-8_all.deb"
SIZE, SHA256 = 224_684_540, "020ed0c560a5ba96f39c434399b3ecf0fa790a4776c4aac24458f837969ae54b"
NCBI_LETTERS = bytes.maketrans(bytes(range(28)), b"-ABCDEFGHIKLMNPQRSTVWXYZU*OJ")


def write_swissprot(path):
    with tarfile.open(fileobj=io.BytesIO(data_member(package())), mode="r|xz") as files:
        databases = {
            file.name: files.extractfile(file).read()
            for file in files
            if "dataset_201401" in file.name and file.name.endswith(".psq")
        }
    # A .psq file is the sequences in NCBI's codes, with a zero around each.
    coded = dict.fromkeys(each for name in sorted(databases) for each in databases[name].split(b"\0") if each)
    with atomic_file(path) as draft, draft.open("wb") as fasta:
        for number, sequence in enumerate(coded, 1):
            fasta.write(b">sp%d\n%s\n" % (number, sequence.translate(NCBI_LETTERS)))


def package():
    address = f"{os.environ.get('PSSMKIT_MIRROR', DEBIAN).rstrip('/')}/{PACKAGE}"
    if "://" in address:
        fetch_file(address, stream := io.BytesIO(), lambda megabytes: None, SIZE)
        data = stream.getvalue()
    else:
        data = Path(address).expanduser().read_bytes()
    if hashlib.sha256(data).hexdigest() != SHA256:
        raise SystemExit(f"{address} is damaged or changed: its SHA-256 sum is not {SHA256}.")
    return data


def data_member(archive):
    """A .deb is an ar archive, whose members have a header of 60 bytes with their name and size."""
    at = len(b"!<arch>\n")
    while True:
        size = int(archive[at + 48 : at + 58])
        if archive.startswith(b"data.tar", at):
            return archive[at + 60 : at + 60 + size]
        at += 60 + size + size % 2
