"""The export formats, one module each.

To add a format, write a module here that defines `FORMAT`, list it in `NAMES`, and run `makemigrations`
and `make types`. TypeScript then asks for its label in frontend/src/features/batches/exportFormats.ts.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from cortex_review.batches.models import Batch
    from cortex_review.exports.models import Export

NAMES = (
    "source",
    "audit",
    "preference",
    "stepwise",
    "csv",
    "bundle",
    "report",
    "findings",
    "release",
    "paper",
    "outcomes",
)
# A writer calls it with the share of the work that is done, from 0 to 1.
Progress = Callable[[float], None]


class Format(NamedTuple):
    write: Callable[["Export", Progress], Iterator[bytes]]
    extension: str
    # The outcomes that it is made from. Without any, it covers one whole batch, and cannot combine several.
    states: tuple[str, ...] = ()
    edited_only: bool = False
    # Whether it may be made from the outcomes of a blind comparison.
    takes_outputs: bool = False
    # Whether it draws on all of a dataset's batches, and has the records that are in none.
    whole_dataset: bool = False
    # What the file holds, and how many of them if that is not one for each trace.
    unit: str = "trace"
    counter: Callable[["Export"], int] | None = None
    # Stores in a new export whatever `write` needs that could change later. It may refuse the export.
    prepare: Callable[["Export", Sequence["Batch"], Mapping[str, Any]], None] | None = None
    # Anything that `export_traces` should tell the user about a new export.
    warning: Callable[["Export"], str] | None = None


def format_named(name: str) -> Format:
    """Formats are imported on first use, because they need the model whose choices are `NAMES`."""
    found: Format = import_module(f"{__name__}.{name}").FORMAT
    return found
