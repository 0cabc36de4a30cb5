"""Run with the loaders' own Python: prints as JSON what `datasets`, `mlcroissant` and TRL find."""

import json
import sys
from pathlib import Path

import datasets
import mlcroissant
from trl import data_utils

folder = Path(sys.argv[1])
bundle = str(folder / "bundle")
croissant = mlcroissant.Dataset(folder / "bundle/croissant.json")
found = {
    "card": {
        name: datasets.load_dataset(bundle, name, split="test").to_list()
        for name in datasets.get_dataset_config_names(bundle)
    },
    "croissant": {one.id: list(croissant.records(one.id)) for one in croissant.metadata.record_sets},
    "croissant_errors": sorted(croissant.metadata.issues.errors),
    **{
        file.stem: datasets.load_dataset("json", data_files=str(file), split="train").to_list()
        for file in folder.glob("*.jsonl")
    },
}
release = mlcroissant.Dataset(folder / "v2/croissant.json")
found["release"] = {
    "card": list(datasets.load_dataset(str(folder / "v2"), "report", split="test")["id"]),
    "croissant": [row["report/id"] for row in release.records("report")],
    "errors": sorted(release.metadata.issues.errors),
}
pairs = datasets.Dataset.from_list(found["preference"]).remove_columns("prompt")
pairs = pairs.rename_column("vision_prompt", "prompt")
found["trl"] = {
    "conversational": [data_utils.is_conversational(row) for row in pairs],
    # The call that DPOTrainer's vision collator makes.
    "prompts": [data_utils.prepare_multimodal_messages(row["prompt"], images=row["images"]) for row in pairs],
    "labels": list(
        data_utils.unpair_preference_dataset(pairs.select_columns(["prompt", "chosen", "rejected"]))["label"]
    ),
    "steps_conversational": [data_utils.is_conversational(row) for row in found["stepwise"]],
}
found["publication"] = [croissant.metadata.url, *(one.name for one in croissant.metadata.creators)]
print(json.dumps(found, default=lambda value: value.decode() if isinstance(value, bytes) else value.item()))
