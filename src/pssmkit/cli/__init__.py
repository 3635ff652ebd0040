"""The ``pssmkit`` command. It parses, calls a workflow and prints; nothing else prints or exits."""

import os
import signal
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from pssmkit import __version__
from pssmkit.core.errors import PssmkitError, UsageError
from pssmkit.runtime.allocator import keep_freed_memory
from pssmkit.runtime.overwriting import guarding_inputs

app = App(
    name="pssmkit",
    help="From protein sequences to evolutionary profiles, PSSM descriptors and predictors.",
    version=__version__,
    default_parameter=Parameter(negative=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)

# A command's module loads when it is called, and imports its workflow only when it runs.
_COMMANDS = {
    "build": ("profiles:build", "Search a database and turn FASTA sequences into profiles."),
    "extract": ("profiles:extract", "Compute descriptors and write a feature table."),
    "descriptors": ("descriptors:descriptors", "List the descriptors, or explain one."),
    "convert": ("profiles:convert", "Write profiles as a store or as PSI-BLAST ASCII files."),
    "merge": ("merge:merge", "Join the tables or stores that the shards of a job wrote."),
    "plot": ("profiles:plot", "Draw a profile, or a map of a feature table."),
    "db": ("db:app", "Download a search database."),
    "datasets": ("datasets:app", "List the public benchmark sets, or download one."),
    "ppi": ("learning:ppi", "Evaluate, train and apply a predictor of protein-protein interactions."),
    "classify": ("learning:classify", "The same for the classes of proteins, residues or variants."),
    "regress": ("learning:regress", "The same for a number, such as solubility or fitness."),
    "serve": ("serve:serve", "Run the web app on this machine."),
    "example": ("example:example", "Copy the bundled example into a folder."),
}
for _rank, (_name, (_target, _help)) in enumerate(_COMMANDS.items()):
    app.command(f"pssmkit.cli.{_target}", name=_name, help=_help, sort_key=_rank)


def run(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit status."""
    try:
        with guarding_inputs():
            app(list(arguments), exit_on_error=False)
    except CycloptsError:
        return 2
    except PssmkitError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except MemoryError:
        print("Error: out of memory. Use fewer proteins, descriptors or workers at a time.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    return 0


def main() -> None:
    # A batch system's SIGTERM cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    keep_freed_memory()
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except OSError as error:
        status = 0 if isinstance(error, BrokenPipeError) else 1  # `pssmkit ... | head` is no failure
        if status:
            print(f"Error: {error.filename or 'the output'}: {error.strerror or error}.", file=sys.stderr)
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
