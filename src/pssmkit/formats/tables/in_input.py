"""The files of INPUT that can serve as the labels."""

from collections.abc import Sequence
from pathlib import Path

from pssmkit.core.errors import UsageError
from pssmkit.formats.document import Document, PathLike
from pssmkit.formats.sequence_files import sequence_documents
from pssmkit.options import Tables


def labelled_inputs(
    inputs: Sequence[PathLike], besides: Sequence[PathLike | None] = (), tables: Tables = Tables()
) -> list[Document]:
    """INPUT's FASTA files and tables of sequences, as a source for ``read_labels``.

    ``besides`` are files that have another job, such as the negatives and the database.
    """
    left_out = {Path(path).resolve() for path in besides if path}
    found = [
        document
        for input in inputs
        for document in sorted(filter(None, sequence_documents(input, tables)), key=lambda each: each.name)
        if Path(document.name).resolve() not in left_out
    ]
    if not found:
        raise UsageError(
            "INPUT is neither FASTA nor a table of sequences, so it has no labels. Give them with --labels FILE.",
            field="labels",
        )
    return found


def with_negatives(
    inputs: Sequence[PathLike], negatives: PathLike | None, tables: Tables = Tables()
) -> list[PathLike]:
    """INPUT, and the file of negatives if that holds sequences which INPUT does not."""
    if negatives is None or not Path(negatives).is_file() or not any(sequence_documents(negatives, tables)):
        return list(inputs)
    given = [document for input in inputs for document in sequence_documents(input, tables)]
    names = {Path(document.name).resolve() for document in given if document}
    return [*inputs] if not all(given) or Path(negatives).resolve() in names else [*inputs, negatives]
