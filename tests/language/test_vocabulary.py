import pytest

from cortex_review.common.errors import UserError
from cortex_review.language import reader
from cortex_review.language.vocabulary import Vocabulary
from cortex_review.language.vocabulary_files import SETTING, check_references, read_tables
from tests.servers import Site
from tests.support import record, write_records

OWN = """
[findings."lung nodule"]
terms = ["rundherd"]

[findings."pericardial cyst"]
organ = "pericardium"
appears_as = ["cyst"]
"""


def test_the_built_in_files_name_only_what_they_define():
    check_references(tables := read_tables())
    assert {label for one in Vocabulary(tables).findings.values() for label in one.labels} == set(
        CT_RATE_LABELS
    )


CT_RATE_LABELS = [
    "Medical material",
    "Arterial wall calcification",
    "Cardiomegaly",
    "Pericardial effusion",
    "Coronary artery wall calcification",
    "Hiatal hernia",
    "Lymphadenopathy",
    "Emphysema",
    "Atelectasis",
    "Lung nodule",
    "Lung opacity",
    "Pulmonary fibrotic sequela",
    "Pleural effusion",
    "Mosaic attenuation pattern",
    "Peribronchial thickening",
    "Consolidation",
    "Bronchiectasis",
    "Interlobular septal thickening",
]


def test_an_operators_file_adds_words_and_findings(tmp_path):
    (own := tmp_path / "own.toml").write_text(OWN, encoding="utf-8-sig")
    text = "A Rundherd in the RUL. The pericardium has a cyst."
    assert reader.read(text).not_understood
    with Site(tmp_path, **{SETTING: str(own)}) as site:
        site.run(
            "import_traces",
            write_records(tmp_path / "a.json", [record("a", observation=text)]),
            "--dataset",
            "d",
        )
        found = site.json("list_findings", "--dataset", "d")["findings"]
    assert [(one["finding"], one["labels"]) for one in found] == [
        ("lung nodule", ["Lung nodule"]),
        ("pericardial cyst", []),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[findings.x\n", "line 1"),
        ("[finding.x]\n", r"there is no table \[finding\]"),
        ('[findings.x]\nterms = ["x"]\n', r"\[findings.x\] needs an organ"),
        ('[findings.x]\norgan = "lungs"\n', r"organ: there is no lungs in \[structures\]"),
        ('[findings.emphysema]\nterms = "x"\n', "terms must be a list"),
        ('[findings.emphysema]\nwords = ["x"]\n', "cannot have the key words"),
        ('[structures.lung]\npart_of = "bronchus"\n', "a part of itself"),
        ('[appearances.nodule]\nusually_in = "diaphragm"\n', "no finding appears as nodule in diaphragm"),
        ('[findings.emphysema]\nterms = ["' + "a|b|c|d " * 12 + '"]\n', "more than 10,000 wordings"),
        (None, "cannot be read"),
    ],
)
def test_a_faulty_file_is_refused_with_its_name_and_the_cause(tmp_path, monkeypatch, content, cause):
    monkeypatch.setenv(SETTING, str(tmp_path / "own.toml"))
    if content:
        (tmp_path / "own.toml").write_text(content)
    with pytest.raises(UserError, match=rf"own\.toml.*{cause}"):
        read_tables()
