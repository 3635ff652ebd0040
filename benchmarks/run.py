"""Times every feature, and prints the tables of docs/speed.md.

    python benchmarks/run.py [PART ...]

PSSMKIT_SHARED names the folder of benchmark sets. profiles.py and learning.py measure accuracy too,
take much longer, and are run by themselves.
"""

import sys

import descriptors
import files
import interfaces
import scale

PARTS = {
    part.__name__: part
    for part in (
        *(descriptors.peer, descriptors.each, files.readers, files.tables, files.writers),
        *(scale.copies, scale.store, interfaces.extraction, interfaces.engines, interfaces.prediction),
        *(interfaces.pages, interfaces.pasted),
    )
}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(f"{__doc__}\nParts: {', '.join(PARTS)}")
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
