import json
import re
from collections import Counter

import nibabel as nib
import numpy as np
import pytest

from cortex_review.demo.phantoms.chest import write_phantoms
from cortex_review.demo.traces import lidc_records, phantom_records, planted_errors
from cortex_review.language.sentences import sentences_of

NAMES = ["synthetic_1_a_1.nii.gz", "synthetic_2_a_1.nii.gz", "synthetic_3_a_1.nii.gz"]
STAGES = ["task", "observation", "reason", "answer"]
RECORDS = phantom_records() + lidc_records("lidc.nii.gz")


class Phantom:
    """Reads a file by patient position through its own affine, as any viewer would."""

    def __init__(self, path):
        self.image = nib.load(path)
        self.hu = np.asarray(self.image.dataobj)

    def at(self, left, back, up):
        ras = np.stack(np.broadcast_arrays(-np.asarray(left), -np.asarray(back), up), axis=-1)
        voxels = np.rint(nib.affines.apply_affine(np.linalg.inv(self.image.affine), ras)).astype(int)
        return self.hu[tuple(np.moveaxis(voxels, -1, 0))]

    def around(self, left, back, up, reach=3):
        dx, dy, dz = np.mgrid[-reach : reach + 1, -reach : reach + 1, -reach : reach + 1]
        return np.median(self.at(left + dx, back + dy, up + dz))

    def heart_borders(self):
        left, back = np.mgrid[-108:109, -60:-5]
        hu = self.at(left, back, -175)
        inside = left[((hu > 60) & (hu < 260)).sum(axis=1) > 8, 0]
        return inside.min(), inside.max()

    def inner_chest_width(self):
        left, back = np.mgrid[-142:143, -15:15]
        return np.ptp(left[self.at(left, back, -190) < -700])


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    return write_phantoms(tmp_path_factory.mktemp("demo") / "scans")


@pytest.fixture(scope="module")
def phantoms(paths):
    return [Phantom(path) for path in paths]


def replies(record):
    return [message["value"] for message in record["conversations"] if message["from"] == "gpt"]


def stage(record, key):
    return re.search(f"<{key}>(.*?)</{key}>", replies(record)[0], re.DOTALL)[1]


def test_only_the_three_phantoms_are_left_in_the_folder(paths):
    assert [path.name for path in paths] == NAMES
    assert sorted(paths[0].parent.iterdir()) == [*paths, paths[0].parent / "ts_seg"]


def test_headers_give_the_geometry_and_say_synthetic(phantoms):
    for phantom in phantoms:
        header = phantom.image.header
        assert (phantom.hu.shape, phantom.hu.dtype) == ((320, 320, 110), np.int16)
        assert header.get_zooms() == pytest.approx((1.1, 1.1, 2.5))
        assert (header["sform_code"], header["qform_code"], header.get_xyzt_units()[0]) == (1, 1, "mm")
        assert np.allclose(header.get_sform(), header.get_qform(), atol=1e-4)
        assert b"synthetic" in header["descrip"].item()


@pytest.mark.parametrize(
    ("point", "low", "high"),
    [
        pytest.param((0, -160, -100), -1010, -990, id="room air"),
        pytest.param((-3, -2, -45), -1010, -950, id="trachea"),
        pytest.param((-90, -40, -140), -900, -780, id="lung"),
        pytest.param((25, 36, -140), 160, 210, id="descending aorta, left of the spine"),
        pytest.param((-85, 5, -250), 80, 110, id="liver, on the right"),
        pytest.param((0, 43, -178), 130, 400, id="vertebral body"),
    ],
)
def test_tissues_have_their_hounsfield_units(phantoms, point, low, high):
    for phantom in phantoms:
        assert low < phantom.around(*point) < high


def test_the_flank_is_crossed_by_separate_dense_ribs(phantoms):
    left, up = np.mgrid[110:145, -230:-90]
    bone = phantoms[0].at(left, 0, up).max(axis=0) > 400
    assert 5 <= np.count_nonzero(bone[1:] & ~bone[:-1]) <= 7


def test_the_heart_lies_toward_the_patients_left(phantoms):
    for phantom in phantoms:
        right_border, left_border = phantom.heart_borders()
        assert left_border > -1.4 * right_border > 0


def test_only_the_first_phantom_has_a_14_mm_nodule_on_the_right(phantoms):
    step = np.arange(-10, 10, 0.25)
    for line in (phantoms[0].at(-74 + step, -8, -65), phantoms[0].at(-74, -8 + step, -65)):
        assert np.count_nonzero(line > -400) * 0.25 == pytest.approx(14, abs=1.5)
    assert 20 < phantoms[0].around(-74, -8, -65) < 80
    assert phantoms[0].around(74, -8, -65) < -700
    assert all(phantom.around(-74, -8, -65) < -700 for phantom in phantoms[1:])


def test_only_the_second_phantom_has_3_cm_of_left_pleural_fluid_behind_collapsed_lung(phantoms):
    back = np.arange(20, 84)
    line = np.array([phantoms[1].around(66, y, -195, reach=2) for y in back])
    fluid, collapsed = back[np.abs(line - 10) < 20], back[(line > 60) & (back < 60)]
    assert len(fluid) == pytest.approx(30, abs=6)
    assert len(collapsed) >= 8
    assert collapsed.max() < np.median(fluid)
    assert phantoms[1].around(-66, 68, -195) < -700
    assert all(phantoms[other].around(66, 68, -195) < -700 for other in (0, 2))


def test_only_the_third_phantom_has_ground_glass_in_the_right_lower_lobe(phantoms):
    assert -700 < phantoms[2].around(-78, 54, -176, reach=10) < -400
    assert phantoms[2].around(78, 54, -176, reach=10) < -780
    assert all(phantom.around(-78, 54, -176, reach=10) < -780 for phantom in phantoms[:2])


def test_only_the_third_phantom_has_an_enlarged_heart(phantoms):
    ratios = [np.ptp(phantom.heart_borders()) / phantom.inner_chest_width() for phantom in phantoms]
    assert max(ratios[:2]) < 0.5
    assert ratios[2] == pytest.approx(0.6, abs=0.04)


def test_existing_files_are_kept_and_a_missing_one_is_drawn_the_same_again(phantoms, tmp_path):
    for name in NAMES[:2]:
        (tmp_path / name).write_bytes(b"kept")
    *kept, drawn = write_phantoms(tmp_path)
    assert [path.read_bytes() for path in kept] == [b"kept", b"kept"]
    assert np.array_equal(Phantom(drawn).hu, phantoms[2].hu)


def test_each_phantom_has_ten_traces_of_all_three_types_with_one_report():
    for name in NAMES:
        types = Counter(record["type"] for record in phantom_records() if record["image"] == name)
        assert types.keys() == {"closedended", "openended", "report"}
        assert (types.total(), types["report"]) == (10, 1)


def test_ids_are_unique():
    assert len({record["id"] for record in RECORDS}) == len(RECORDS)


def test_one_record_has_a_second_turn():
    assert Counter(len(record["conversations"]) for record in RECORDS) == {2: len(RECORDS) - 1, 4: 1}


@pytest.mark.parametrize("record", RECORDS, ids=lambda record: record["id"])
def test_a_record_is_shaped_like_cortex_and_marked_synthetic(record):
    assert record.keys() == {"id", "ct_rate_id", "type", "image", "conversations", "synthetic"}
    assert record["synthetic"] is True
    assert record["id"].startswith("synthetic_")
    question = record["conversations"][0]["value"]
    assert question.startswith("<image>\nClinical history: ")
    for reply in replies(record):
        assert re.findall(r"</?(\w+)>", reply) == [key for key in STAGES for _ in range(2)]
        assert 800 <= len(reply.encode()) <= 4000
    if record["type"] == "closedended":
        assert question.endswith("<multiple_choice>")
        assert re.search(r"\([a-d]\) [^.]+", stage(record, "answer"))[0] in question
    if record["type"] == "report":
        assert re.search("Findings.*Impression", stage(record, "answer"), re.DOTALL)


def test_about_a_quarter_hold_an_error_that_only_the_answer_key_reveals():
    errors = planted_errors()
    assert errors.keys() <= {record["id"] for record in RECORDS}
    assert 0.2 <= len(errors) / len(RECORDS) <= 0.3
    assert {error.stage for error in errors.values()} <= set(STAGES)
    reasons = {error.reason for error in errors.values()}
    assert reasons == {
        "wrong_location",
        "wrong_severity",
        "false_finding",
        "missed_finding",
        "does_not_follow",
        "cites_report",
    }
    assert not re.search("|".join(["planted", *reasons]), json.dumps(RECORDS))


@pytest.mark.parametrize("image", [*NAMES, "lidc.nii.gz"])
def test_only_a_few_short_sentences_recur_among_a_scans_observations(image):
    observations = [stage(record, "observation") for record in RECORDS if record["image"] == image]
    sentences = Counter(one.text for text in observations for one in sentences_of(text))
    recurring = [text for text, times in sentences.items() if times > 2]
    assert recurring
    assert all(len(text.split()) <= 5 for text in recurring)
    assert len(sentences) > 0.7 * sentences.total()


def test_the_first_lidc_trace_has_the_wrong_side_and_size_throughout():
    records = lidc_records("my scan")
    assert [record["image"] for record in records] == ["my scan"] * 5
    assert planted_errors()[records[0]["id"]] == ("observation", "wrong_location")
    for key in STAGES[1:]:
        assert "18 mm" in stage(records[0], key)
    assert "(b) Right lower lobe" in stage(records[0], "answer")
