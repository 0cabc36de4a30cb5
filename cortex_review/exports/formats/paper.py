"""The `paper` format: a ZIP of a batch's methods paragraph, tables, charts and outcomes."""

import codecs
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cortex_review.batches.models import Batch
from cortex_review.common.errors import UserError
from cortex_review.exports.archive import Archive
from cortex_review.exports.formats import Format, Progress, outcomes, report
from cortex_review.exports.models import Export
from cortex_review.exports.spreadsheet import csv_rows
from cortex_review.reports.error_rates import GROUPS
from cortex_review.reports.methods import material_of
from cortex_review.traces.models import Record

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "−": "$-$"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}", "\n": " "}
)


def prepare(export: Export, batches: Sequence[Batch], options: Mapping[str, Any]) -> None:
    # Only here, since Matplotlib takes a second to load.
    from cortex_review.exports.charts import error_chart, flow_chart

    if export.batch.practice:
        raise UserError(f"{export.batch.name} is for practice, so it has no results for a paper.")
    if export.batch.runs:
        raise UserError(f"{export.batch.name} compares models. Its study report has their figures.")
    outcomes.prepare(export, batches, options)
    report.prepare(export, batches, options)
    [study] = export.facts["studies"]
    errors, size = (
        study["kit"]["errors"],
        Record.objects.current().filter(dataset=export.batch.dataset_id).count(),
    )
    # They are kept, since another version of Matplotlib would draw them differently.
    export.facts["charts"] = {
        "flow": flow_chart(study["flow"], size, material_of(export.batch, study["flow"]))
    } | {
        f"errors_by_{group}": error_chart(errors[group])
        for group in GROUPS
        if errors[group] and errors["all"]["of"]
    }


def latex(table: Mapping[str, Any]) -> str:
    """It needs the booktabs and graphicx packages. A table that is wider than the text is scaled down."""
    head, *rows = (
        " & ".join(cell.translate(_LATEX) for cell in row) + r" \\"
        for row in (table["headings"], *table["rows"])
    )
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{table['title'].translate(_LATEX)}}}",
        rf"\label{{tab:{table['name']}}}",
        r"\smallskip",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{l{'r' * (len(table['headings']) - 1)}}}",
        *(r"\toprule", head, r"\midrule", *rows, r"\bottomrule"),
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def write(export: Export, progress: Progress) -> Iterator[bytes]:
    archive, kit = Archive(export.created_at), export.facts["studies"][0]["kit"]
    yield from archive.add("methods.txt", kit["methods"] + "\n")
    for table in (*kit["tables"], *kit["repeated"]):
        cells = codecs.BOM_UTF8 + csv_rows([table["headings"], *table["rows"]])
        yield from archive.add(f"tables/{table['name']}.csv", cells.decode())
        yield from archive.add(f"tables/{table['name']}.tex", latex(table))
    for name, chart in sorted(export.facts["charts"].items()):
        yield from archive.add(f"charts/{name}.svg", chart)
    yield from archive.add("outcomes.csv", outcomes.write(export, progress))
    yield from archive.add("report.html", report.write(export, progress))
    yield from archive.finish()


FORMAT = Format(write, "zip", counter=outcomes.count, prepare=prepare)
