"""Proteins, and helpers, for the tests of tables."""

import numpy as np

from pssmkit import Profile, ProfileSet

SEQUENCES = {
    "KIN1": "MSTAYKLDEGHIRNQPVWFCSTKAYDEGLM",
    "SCF2": "MKTSLYVDAEGFHINPQRWCSKTYLAGDEVMS",
    "TRP3": "MDSKTYAELGVFIHNQPRCWTSKYGALDEVNPQ",
    "NUC4": "MAYSKTEDLGIVFHQNRPWCKSTYAGELDVRNHQW",
}


def proteins(names=tuple(SEQUENCES), sequences=True):
    """Profiles of the first few sequences, under these names."""
    return ProfileSet(
        Profile(
            np.resize(np.arange(-4, 7), (len(letters), 20)), id=id, sequence=letters if sequences else None
        )
        for id, letters in zip(names, SEQUENCES.values(), strict=False)
    )


def saver(folder):
    def save(text, name="table.txt"):
        (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return folder / name

    return save


def tabbed(*rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)
