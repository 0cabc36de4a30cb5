import gzip

import pytest

from cortex_review.common import decoding
from cortex_review.common.errors import UserError
from cortex_review.scans.ct_rate import read_metadata, read_names, read_reports
from tests.scans.builders import metadata_row, phantom, report_row, write_csv


def row(**cells):
    return metadata_row("a.nii.gz", phantom(), (1.5, 0.68, 0.7), **cells)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table.csv"


@pytest.mark.parametrize(
    ("delimiter", "encoding", "cells"),
    [
        (",", "utf-8", {}),
        (";", "utf-8-sig", {"ZSpacing": "1,5"}),
        ("\t", "utf-16", {"RescaleIntercept": "−1024.000", "VolumeName": "valid\\a.nii.gz"}),
    ],
)
def test_metadata_reads_the_same_however_a_spreadsheet_saves_it(path, delimiter, encoding, cells):
    write_csv(path, [row(**cells)], delimiter, encoding)
    path.write_text(f"A title\n\n{path.read_text(encoding)}\n{delimiter * 3}\n", encoding)
    assert read_metadata(path) == {
        "a.nii.gz": {
            "spacing": [0.68, 0.7, 1.5],
            "rescale": [1, -1024],
            "orientation": [1, 0, 0, 0, 1, 0],
            "position": [-20, -30, 31],
            "shape": [10, 12, 7],
            "facts": {"age": "36", "sex": "F", "kernel": "Br40f"},
        }
    }


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"RescaleIntercept": "-1,024"}, "RescaleIntercept is '-1,024'"),
        ({"RescaleIntercept": "-8.192"}, "RescaleIntercept is '-8.192'"),
        ({"ZSpacing": "inf"}, "ZSpacing should be a number"),
        ({"ZSpacing": "-1"}, "a spacing must be above zero"),
        ({"XYSpacing": "[0,68, 0,68]"}, "XYSpacing should be 2 numbers"),
        ({"VolumeName": ""}, "VolumeName is empty"),
        ({"RescaleIntercept": 0}, "a.nii.gz is listed again"),
    ],
)
def test_a_doubtful_cell_is_refused_with_its_line(path, cells, cause):
    with pytest.raises(UserError, match=f"line 3: {cause}"):
        read_metadata(write_csv(path, [row(), row(**cells)]))


def test_an_empty_cell_is_unknown_and_not_zero(path):
    found = read_metadata(write_csv(path, [row(RescaleIntercept="", ZSpacing="nan", PatientAge="")]))
    assert {"rescale", "spacing"}.isdisjoint(found["a.nii.gz"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"a,b\n", "names a column VolumeName"),
        (b"PK\3\4", "cut short"),
        (b"VolumeName,Other\n", "there is no column Findings_EN"),
        (b'VolumeName,Findings_EN\na,"open\nb,next\n', "line 2: .* quotation marks"),
        (b"VolumeName,Findings_EN\na,left, not right\n", "line 2: 3 cells under 2"),
    ],
)
def test_a_table_that_cannot_be_read_says_why(path, content, cause):
    path.write_bytes(content)
    with pytest.raises(UserError, match=cause):
        read_reports(path)


def test_reports_saved_on_windows_keep_their_accents(path):
    write_csv(path, [report_row("a", "5 µm, café\r\nsign")], ";", "cp1252")
    assert read_reports(path)["a"]["Findings"] == "5 µm, café\nsign"


def test_the_size_limit_holds_after_inflating(path, monkeypatch):
    monkeypatch.setattr(decoding, "SIZE_LIMIT", 1 << 20)
    path.write_bytes(gzip.compress(b"a" * (2 << 20)))
    with pytest.raises(UserError, match="larger than 1 MiB"):
        read_names(path)


def test_a_list_of_scans_may_give_names_or_paths(path):
    path.write_text('# heads\r\nvalid/valid_1/a.nii.gz\r\n\r\n"C:\\scans\\b.nii",\r\n series/ ', "utf-8-sig")
    assert read_names(path) == ["a.nii.gz", "b.nii", "series"]
