import pytest

from cortex_review.anatomy.links import link_of_finding, sentence_links
from cortex_review.language.vocabulary import vocabulary
from tests.reviews.work import ok


def links(text):
    return [
        (text[one.start : one.end], [names[0] for names in one.regions], one.window)
        for sentence in sentence_links(text)
        for one in sentence["links"]
    ]


@pytest.mark.parametrize(
    ("text", "words", "regions", "window"),
    [
        ("A nodule in the left lower lobe.", "left lower lobe", ["left lower lobe"], "lung"),
        (
            "It is in the upper lobe of the right lung.",
            "upper lobe of the right lung",
            ["right upper lobe"],
            "lung",
        ),
        (
            "Opacities in both lower lobes.",
            "both lower lobes",
            ["right lower lobe", "left lower lobe"],
            "lung",
        ),
        ("A nodule at the right apex.", "right apex", ["right lung"], "lung"),
        ("An effusion on the left.", "left", ["left pleura"], "soft"),
        ("A pneumothorax on the left.", "left", ["left pleura"], "lung"),
        ("A cyst in the left lobe of the liver.", "left lobe of the liver", ["liver"], "soft"),
        ("Cardiomegaly.", "Cardiomegaly", ["heart"], "soft"),
        ("The left 5th rib is broken.", "left 5th rib", ["left rib 5"], "bone"),
        ("A lesion in T7.", "T7", ["T7 vertebra"], "bone"),
        ("**Spleen:** unremarkable.", "Spleen", ["spleen"], "soft"),
    ],
)
def test_a_phrase_names_its_region_and_window(text, words, regions, window):
    assert links(text) == [(words, regions, window)]


def test_each_organ_of_a_list_has_its_own_side_and_window():
    assert links("The heart and the left lung are normal.") == [
        ("heart", ["heart"], "soft"),
        ("left lung", ["left lung"], "lung"),
    ]


@pytest.mark.parametrize("text", ["A nodule.", "That is right.", "Pulmonary causes are likely.", ""])
def test_words_that_name_no_place_are_no_link(text):
    assert links(text) == []


def test_a_segment_falls_back_on_its_lobe_and_then_its_lung():
    [link] = sentence_links("the lingula")[0]["links"]
    assert link.regions == [["lingula", "left upper lobe", "left lung"]]


def test_every_finding_has_a_link():
    assert all(link_of_finding({"finding": name, "side": "left"}).regions for name in vocabulary().findings)


def test_the_route_gives_sizes_and_counts_code_points(api, first):
    body = {
        "texts": ["😀 A 12 mm nodule, left lung."],
        "findings": [{"finding": "renal cyst"}, {"finding": "x"}],
    }
    found = ok(api(first).post("/api/v1/anatomy-links/", body))
    [[sentence]] = found["texts"]
    assert (sentence["sizes"], sentence["links"][0]["start"]) == ([{"start": 4, "end": 9, "mm": [12]}], 18)
    assert [one and one["regions"] for one in found["findings"]] == [
        [["right kidney"], ["left kidney"]],
        None,
    ]


@pytest.mark.parametrize(
    ("text", "regions"),
    [
        (
            "Opacities in both lungs, most in the right lower lobe.",
            [["right lung", "left lung"], ["right lower lobe"]],
        ),
        ("A right upper and lower paratracheal lymph node.", [["mediastinum"], ["lymph node"]]),
        ("Cysts in the liver, and in the lateral segment.", [["liver"]]),
        ("The C7 vertebra is collapsed.", [["C7 vertebra"]]),
        ("The left 4th-7th ribs are broken.", [["left ribs"]]),
    ],
)
def test_words_that_look_like_a_lobe_or_a_level_do_not_mislead(text, regions):
    assert [own for _, own, _ in links(text)] == regions


def test_a_distance_is_not_a_size():
    [sentence] = sentence_links("A 9 mm nodule lies 40 mm from the pleura.")
    assert [one["mm"] for one in sentence["sizes"]] == [(9,)]
