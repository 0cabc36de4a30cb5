"""The licence and the pictures' attribution, which go with every export that has room for them."""

from typing import Any

from django.db.models import QuerySet

from cortex_review.exports.models import Export
from cortex_review.formats import FORMATS
from cortex_review.traces.companions import companions_of, stated_licence
from cortex_review.traces.models import Dataset, Record


def licence_of(dataset: Dataset, given: str) -> str:
    return " ".join(given.split()) or stated_licence(companions_of(dataset))


def picture_facts(dataset: Dataset, records: QuerySet[Record], licence: str) -> dict[str, Any]:
    """The export keeps a copy of these, since a later import may change them. CT volumes have none."""
    sets = records.filter(scan__pictures__isnull=False).values_list("scan__name", "scan__pictures")
    credits = {
        name: "\n".join(
            f"{one['path']}: " + "; ".join(f"{column}: {value}" for column, value in one["credit"])
            for one in pictures or []
            if one["credit"]
        )
        for name, pictures in sets
    }
    if not credits:
        return {}
    first, *others = (FORMATS[name].FIELDS for name in set(records.values_list("format", flat=True)))
    return {
        "credits": credits,
        "licence": licence_of(dataset, licence),
        "fields": {name: about for name, about in first.items() if all(name in other for other in others)},
    }


def terms_of(export: Export, scan: str) -> dict[str, str]:
    if "credits" not in export.facts:
        return {}
    return {"licence": export.facts["licence"], "attribution": export.facts["credits"].get(scan, "")}
