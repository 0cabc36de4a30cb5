import gzip
import io
import json

import pytest

from cortex_review.common import jsonstream
from cortex_review.common.errors import UserError
from cortex_review.common.files import written_whole

VALUES = [{"id": n, "text": "Épanchement 🫁 " * n} for n in range(9)]
ARRAY = json.dumps(VALUES, ensure_ascii=False, indent=1)


def read(data):
    return list(jsonstream.read_entries(io.BufferedReader(io.BytesIO(data)), "a.json"))


@pytest.mark.parametrize(
    "data",
    [
        *(
            ARRAY.encode(name)
            for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
        ),
        ARRAY.replace("\n", "\r\n").encode(),
        gzip.compress(ARRAY.encode(), mtime=0),
        "\n\n".join(map(json.dumps, VALUES)).encode(),
    ],
    ids=range(9),
)
def test_records_are_read_however_the_file_was_saved(data):
    assert [entry.value for entry in read(data)] == VALUES


@pytest.mark.parametrize("chunk", [4, 7, 64])
def test_where_a_read_ends_changes_neither_records_nor_their_lines(chunk, monkeypatch):
    whole = read(ARRAY.encode())
    monkeypatch.setattr(jsonstream, "_CHUNK", chunk)
    monkeypatch.setattr(jsonstream, "RECORD_LIMIT", 200)
    assert read(ARRAY.encode()) == whole
    assert [entry.line for entry in whole[:3]] == [2, 6, 10]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b" \n", "a.json is empty"),
        (b'[{"a": 1},\n {"a": }]', "line 2, column 8: expecting value .in record 2."),
        (b'[{"a": 1}\n{"a": 2}]', "line 2, column 1: expected ',' or ']'"),
        (b'[{"a": "cut', "cut short"),
        (b'[{"a": 1},', "cut short"),
        (b'[{"a": 1},\n]', "line 2, column 1: a comma follows the last record"),
        (b"[] []", "text follows the end"),
        (b"id,image\n", "expected a JSON array"),
        (b'[\n"caf\xe9 "]', "line 2, column 5: this is not UTF-8"),
        (gzip.compress(ARRAY.encode(), mtime=0)[:-20], "a.json is cut short"),
        (b"[" * 60 + b"]" * 60, "nested more than 50"),
        (b"[" * 200_000, "nested more than 50"),
        (b"[" + b"9" * 5000 + b"]", "too many digits"),
        (b'["' + b"a" * 1_000_001 + b'"]', "longer than 1,000,000"),
        (b'["' + b"a" * 5_000_000 + b'"]', "longer than 1,000,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_does_not_parse_says_where_and_why(data, message):
    with pytest.raises(UserError, match=message):
        read(data)


def test_a_write_that_fails_leaves_the_earlier_file_and_nothing_else(tmp_path):
    (tmp_path / "out").write_text("earlier")
    with pytest.raises(OSError, match="full"), written_whole(tmp_path / "out") as file:
        file.write(b"half")
        raise OSError("full")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
