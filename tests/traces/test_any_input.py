"""Records as people really save them, made-up ones, and ones that are meant to do harm."""

import gzip
import json
import re
import subprocess
import sys
import zipfile

import nibabel
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cortex_review.common.errors import MalformedRecord, UserError
from cortex_review.formats import FORMATS, stages
from cortex_review.formats.trace import Span
from cortex_review.traces import loader
from cortex_review.traces.models import Record
from cortex_review.traces.record_files import read_chunks
from tests.reviews.work import import_files
from tests.servers import Site
from tests.support import STAGES, record

RECORDS = [record("one", answer="Naïve: a <5 mm nodule."), record("two", observation="Two\nlines.")]
ARRAY, LINES = json.dumps(RECORDS, indent=1, ensure_ascii=False), "\n".join(map(json.dumps, RECORDS))
SAVED = {
    "lines": LINES.encode(),
    "gzip": gzip.compress(ARRAY.encode()),
    "gzip of UTF-16 lines": gzip.compress(LINES.encode("utf-16")),
    "byte-order mark": ARRAY.encode("utf-8-sig"),
    "UTF-16": ARRAY.encode("utf-16"),
    "CRLF": ARRAY.replace("\n", "\r\n").encode(),
    "capitals": re.sub("</?(task|reason|answer)>", lambda tag: tag[0].upper(), ARRAY).encode(),
}


def imported(path, data):
    path.write_bytes(data)
    result = import_files(path, dataset=path.name)
    rows = Record.objects.filter(dataset__name=path.name).order_by("pk")
    return result["set_aside"], [(one.source_id, one.question, one.originals()) for one in rows]


@pytest.mark.parametrize("way", SAVED)
def test_records_are_the_same_however_they_were_saved(db, tmp_path, way):
    assert imported(tmp_path / "odd.json", SAVED[way]) == imported(tmp_path / "plain.json", ARRAY.encode())


def test_a_large_file_read_by_another_process_gives_what_a_small_one_does(db, tmp_path, monkeypatch):
    records = [record(f"r{number % 2400}") for number in range(2500)]
    records[7], records[2100] = record("nul", task="\0"), record(None)
    aside, kept = imported(tmp_path / "here.json", data := json.dumps(records).encode())
    assert [one["position"] for one in aside] == [8, 2101, *(n for n in range(2401, 2501) if n != 2408)]
    monkeypatch.setattr(loader, "_WORTH_A_PROCESS", 0)
    assert imported(tmp_path / "apart.json", data)[1] == kept
    with pytest.raises(UserError, match=r"cut\.json, line 1, column \d+: the file is cut short.*Nothing was"):
        imported(tmp_path / "cut.json", data[:-9])


TAGS = [f"<{slash}{name}>" for name in STAGES for slash in ("", "/")]
BITS = st.sampled_from(
    ["", " ", "\n", "\x1c", "\xa0", "a", "b .", "🫁", "<", "<TASK>", "</reason >", "\0", "\ud800"]
)
MESSAGES = st.lists(st.lists(BITS, max_size=2).map("".join), min_size=9, max_size=9).map(
    lambda gaps: "".join(gap + tag for gap, tag in zip(gaps, [*TAGS, ""], strict=True))
)


def outcome(message):
    try:
        return [(one.name, message[one.start : one.end], one.start) for one in stages.find_stages(message)]
    except MalformedRecord as fault:
        return str(fault)


@settings(max_examples=300)
@given(MESSAGES)
def test_the_quick_way_to_find_stages_agrees_with_the_general_one(message):
    # Any other "<" sends a message the general way.
    assert outcome(message) == outcome(f"{message}<")


@settings(max_examples=300)
@given(
    st.lists(
        st.tuples(
            st.integers(0, len(ARRAY)),
            st.integers(0, 12),
            st.sampled_from([*'{}[]",:\\', "null", "7", "\\ud800", "\\u0000", *TAGS, ""]),
        ),
        max_size=3,
    )
)
def test_a_mangled_file_is_refused_or_gives_records_that_can_be_shown_and_corrected(tmp_path_factory, cuts):
    text, path = ARRAY, tmp_path_factory.getbasetemp() / "mangled.json"
    for at, length, put in cuts:
        text = text[:at] + put + text[at + length :]
    path.write_text(text)
    try:
        readable = [one for chunk, _, _ in read_chunks(path, "mangled.json") for one in chunk]
    except UserError as fault:
        assert re.match(r"mangled\.json, line \d+, column \d+: ", str(fault))
        return
    for *_, (_, _, format, spans, source) in readable:
        spans = [Span(*span) for span in json.loads(spans)]
        shown = FORMATS[format].read(source, spans).stages
        assert "\0" not in "".join(stage.text for stage in shown).encode().decode()
        assert (
            "Mended." in FORMATS[format].rewrite(source, spans, {shown[-1].key: "Mended."}).encode().decode()
        )


# After start-up, the process may take 150 MiB more.
CAPPED = """
import re, resource, sys
from pathlib import Path
from cortex_review.site.main import main

def run(*arguments):
    sys.argv[1:] = arguments
    try:
        main()
    except SystemExit as stop:
        print(stop)

files = sys.argv[1:]
run("add_scans", "huge.nii")
held = int(re.search(r"VmData:\\s+(\\d+)", Path("/proc/self/status").read_text())[1]) << 10
resource.setrlimit(resource.RLIMIT_DATA, (held + (150 << 20),) * 2)
run("add_scans", "huge.nii")
for file in files:
    run("import_traces", file, "--dataset", "d")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is set from /proc")
def test_what_is_meant_to_exhaust_memory_is_refused_under_a_cap(tmp_path):
    endless = gzip.compress(b"a" * (64 << 20)) * 64
    bombs = {
        "deep.json": (b"[" * 5_000_000, "nested more than 50 deep"),
        "long.json.gz": (gzip.compress(b'[{"id": "') + endless, "longer than 1,000,000 characters"),
        "blank.json.gz": (gzip.compress(b" " * (64 << 20)) * 64, "inflates to more than 1,000 times"),
        "digits.json": (b'[{"id": ' + b"9" * 900_000 + b"}]", "too many digits"),
    }
    for name, (data, _) in bombs.items():
        (tmp_path / name).write_bytes(data)
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("a.json", bytes(100 << 20))
    header = nibabel.Nifti1Header()
    header.set_data_shape((30_000, 30_000, 30_000))
    (tmp_path / "huge.nii").write_bytes(header.binaryblock + bytes(1000))
    command = [sys.executable, "-c", CAPPED, *bombs, "bomb.zip"]
    done = subprocess.run(
        command, env=Site(tmp_path).environment, cwd=tmp_path, capture_output=True, text=True
    )
    causes = [
        *(cause for _, cause in bombs.values()),
        "bomb.zip inflates to more than 100 times",
        "claims 30000×",
    ]
    assert ([cause for cause in causes if cause not in done.stdout], done.stderr) == ([], ""), done.stdout
