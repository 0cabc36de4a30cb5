"""The licence, Hugging Face dataset card and Croissant 1.0 metadata of a bundle or a release."""

import json
import re
from collections.abc import Mapping
from typing import Any

import yaml
from django.utils.text import slugify

from cortex_review.exports.models import Export
from cortex_review.formats import cortex

PROVENANCE = "review/provenance.jsonl"
CONVERSATIONS = "review/conversations.jsonl"
_TEXT = "sc:Text"
_PROVENANCE_FIELDS = {
    "id": (_TEXT, "The record's id."),
    "type": (_TEXT, "Its task type."),
    "batch": (_TEXT, "The batch in which it was read."),
    "inclusion_probability": ("sc:Float", "The chance that the batch had of including it."),
    "readers": (_TEXT, "Its readers' pseudonyms, parted by spaces."),
    "adjudicator": (_TEXT, "The pseudonym of whoever settled a dispute about it, if there was one."),
    "edited_stages": (_TEXT, "The stages whose text was corrected, parted by spaces."),
    "reasons": (_TEXT, "The reasons for the corrections, parted by spaces."),
    "significant": ("sc:Boolean", "Whether an error was marked as clinically significant."),
    "without_scan": ("sc:Boolean", "Whether it was judged from its text alone."),
}
_CONVERSATION_FIELDS = {
    "id": _PROVENANCE_FIELDS["id"],
    "type": _PROVENANCE_FIELDS["type"],
    "position": ("sc:Integer", "The message's place in the record's conversation, from 1."),
    "role": (_TEXT, "Who wrote it: system, user or assistant."),
    "content": (_TEXT, "Its text, with the readers' corrections."),
}
_TERMS = (
    "citeAs column equivalentProperty samplingRate "
    " extract field fileObject fileProperty fileSet format includes isLiveDataset jsonPath "
    "key md5 parentField path recordSet references regex repeated replace separator source subField transform"
)
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    **{term: f"cr:{term}" for term in _TERMS.split()},
}


def _dataset(export: Export) -> str:
    return str(export.facts.get("dataset") or export.facts["studies"][0]["dataset"])


def _title(export: Export) -> str:
    return f"{_dataset(export)}, reviewed"


def licence_text(export: Export) -> str:
    companions, licence = export.facts["companions"], export.facts["licence"]
    texts = [companions[path] for path in sorted(companions) if path.upper().startswith("LICEN")]
    if texts and texts[0]:
        return str(texts[0])
    terms = f"which is: {licence}" if licence else "which was not recorded. Find it before you share them"
    return f"These records are derived from {_dataset(export)}, and are under its licence, {terms}.\n"


def as_text(value: str) -> str:
    """Escapes a name, so that it cannot act as Markdown or HTML in the card."""
    return re.sub(r"([\\`*_\[\]<>|#!&~])", r"\\\1", value)


def card_context(export: Export, paths: Mapping[str, str], has_provenance: bool = True) -> dict[str, Any]:
    """`paths` are the record files, by the name of their configuration."""
    licence = export.facts["licence"] or "unknown"
    # The Hub takes only identifiers that it knows, all of which are one word.
    identifier = licence.lower() if re.fullmatch(r"[\w.+-]+", licence) else "other"
    files = {**paths, **({"review_provenance": PROVENANCE} if has_provenance else {})}
    front = {
        "pretty_name": _title(export),
        "license": identifier,
        "task_categories": ["visual-question-answering"],
        "tags": ["medical", "radiology", "reasoning"],
        "configs": [
            {"config_name": name, "data_files": [{"split": "test", "path": path}]}
            for name, path in files.items()
        ],
    }
    studies = [
        study | {"name": as_text(study["name"]), "design": as_text(" ".join(study["design"]))}
        for study in export.facts["studies"]
    ]
    return {
        "front": yaml.safe_dump(front, sort_keys=False, allow_unicode=True),
        "title": as_text(_title(export)),
        "dataset": as_text(_dataset(export)),
        "licence": as_text(export.facts["licence"]),
        "prefer": [as_text(name) for name in export.facts["prefer"]],
        "export": export,
        "studies": studies,
        "fields": {name: about for name, (_, about) in _PROVENANCE_FIELDS.items()},
    }


def _publication(export: Export) -> dict[str, Any]:
    """Croissant requires a URL and a creator. Without a URL, it points to the card in the same folder."""
    creator = export.facts["creator"] or f"The readers of {_dataset(export)}"
    return {
        "url": export.facts["url"] or "README.md",
        "creator": {"@type": "sc:Organization", "name": creator},
    }


def croissant(
    export: Export, paths: Mapping[str, str], digests: Mapping[str, str], own: Mapping[str, str]
) -> str:
    """`own` replaces what it would say of a bundle."""

    def field(
        records: str, name: str, kind: str, about: str, file: str, extract: dict[str, str]
    ) -> dict[str, Any]:
        return {
            "@type": "cr:Field",
            "@id": f"{records}/{name}",
            "name": name,
            "description": about,
            "dataType": kind,
            "source": {"fileObject": {"@id": file}, "extract": extract},
        }

    fields = {
        name: [
            field(name, key, _TEXT, about, path, {"jsonPath": f"$[*].{key}"})
            for key, about in sorted(export.facts.get("fields", cortex.FIELDS).items())
        ]
        for name, path in paths.items()
    }
    kinds = dict.fromkeys(paths.values(), "application/json")
    for records, path, columns in (
        ("review_provenance", PROVENANCE, _PROVENANCE_FIELDS),
        ("review_conversations", CONVERSATIONS, _CONVERSATION_FIELDS),
    ):
        if path in digests:
            kinds[path] = "application/jsonlines"
            fields[records] = [
                field(records, name, kind, about, path, {"column": name})
                for name, (kind, about) in columns.items()
            ]
    metadata = {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": slugify(_title(export)),
        "description": f"{export.records:,} reasoning traces, accepted or corrected stage by stage.",
        "license": export.facts["licence"] or "unknown",
        "datePublished": export.created_at.date().isoformat(),
        "version": "1.0.0",
        **own,
        **(_publication(export) if export.edition > 2 else {}),
        "distribution": [
            {
                "@type": "cr:FileObject",
                "@id": path,
                "name": path,
                "contentUrl": path,
                "encodingFormat": kind,
                "sha256": digests[path],
            }
            for path, kind in kinds.items()
        ],
        "recordSet": [
            {"@type": "cr:RecordSet", "@id": name, "name": name, "field": columns}
            for name, columns in fields.items()
        ],
    }
    return json.dumps(metadata, indent=2, ensure_ascii=False) + "\n"
