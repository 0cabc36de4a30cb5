import pytest
from hypothesis import given
from hypothesis import strategies as st

from cortex_review.language.reader import MENTION_LIMIT, read


def said(text):
    """Each named mention as 'status finding place', without those that are only weighed or implied."""
    return {
        " ".join(
            filter(
                None,
                (one.status, one.finding, *sorted(" ".join(filter(None, at)) for at in one.details.places)),
            )
        )
        for one in read(text).mentions
        if one.finding and one.status != "weighed" and not one.implied
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        # A translated report's style.
        (
            "Pleural fluid or thickening was not found.",
            {"absent pleural effusion", "absent pleural thickening"},
        ),
        (
            "Pericardial-pleural effusion was not seen.",
            {"absent pleural effusion", "absent pericardial effusion"},
        ),
        ("Nodes were not seen in pathological size in the mediastinum.", {"absent lymphadenopathy"}),
        ("Nodes not enlarged.", {"absent lymphadenopathy"}),
        ("Basal fibrosis isn't there.", {"absent fibrosis lower"}),
        (
            "A few nodes that do not reach pathological size are observed.",
            {"present visible lymph nodes", "absent lymphadenopathy"},
        ),
        ("Sequela bands are observed in the lingula.", {"present fibrosis left upper"}),
        (
            "Density increases are noted in the upper lobe of the right lung.",
            {"present lung opacity right upper"},
        ),
        (
            "Plaques are seen in the arch and the coronaries.",
            {"present arterial wall calcification", "present coronary calcification"},
        ),
        (
            "The trachea is open There is a hiatus hernia",
            {"absent airway obstruction", "present hiatal hernia"},
        ),
        ("A nodule lies in the left lung laterobasal segment.", {"present lung nodule left lower"}),
        ("No change was found in the size of the right effusion.", {"present pleural effusion right"}),
        # A language model's style.
        ("### Right lung\n- **Lower lobe:** consolidation", {"present consolidation right lower"}),
        ("| Finding | Seen |\n|---|---|\n| Pneumothorax | No |", {"absent pneumothorax"}),
        ("Not seen: emphysema, bronchiectasis.", {"absent emphysema", "absent bronchiectasis"}),
        ("A little fluid has collected on the left.", {"present pleural effusion left"}),
        ("Fluid surrounds the heart.", {"present pericardial effusion"}),
        (
            "A right pneumothorax. There is a contralateral effusion.",
            {"present pneumothorax right", "present pleural effusion left"},
        ),
        (
            "LLL collapse, with an effusion on the same side.",
            {"present atelectasis left lower", "present pleural effusion left"},
        ),
        (
            "A small effusion on the right, none on the left.",
            {"present pleural effusion right", "absent pleural effusion left"},
        ),
        ("I looked for a pneumothorax and found none.", {"absent pneumothorax"}),
        (
            "A RUL nodule, and I do not see any effusion.",
            {"present lung nodule right upper", "absent pleural effusion"},
        ),
        ("Consolidation has not developed.", {"absent consolidation"}),
        ("The nodule has not grown.", {"present lung nodule"}),
        ("The abdomen is ascites-free.", {"absent ascites"}),
        ("The following are not seen: emphysema, a nodule.", {"absent emphysema", "absent lung nodule"}),
        ("The nodule, which was seen before, is no longer seen.", {"absent lung nodule"}),
        ("Mosaic attenuation is seen (asthma?).", {"present mosaic attenuation"}),
        ("I cannot identify a nodule or a mass.", {"absent lung nodule", "absent lung mass"}),
        ("No effusion, and the heart is enlarged.", {"absent pleural effusion", "present cardiomegaly"}),
        ("No cavity is seen within the mass.", {"absent cavity", "present lung mass"}),
        ("A pneumothorax cannot be excluded.", {"uncertain pneumothorax"}),
        ("Possible bronchiectasis.", {"uncertain bronchiectasis"}),
        ("This is scarring rather than consolidation.", {"present fibrosis"}),
        ("An effusion would layer.", set()),
        # Normality.
        ("The airways are patent.", {"absent airway obstruction"}),
        ("The heart is normal in size.", {"absent cardiomegaly"}),
        (
            "The liver and spleen look unremarkable.",
            {"absent liver abnormality", "absent spleen abnormality"},
        ),
        ("Every mediastinal node is under 10 mm.", {"absent lymphadenopathy"}),
        ("Pleura: none.", {"absent pleural effusion"}),
        # Beyond the lungs.
        ("The liver is fatty and enlarged.", {"present hepatic steatosis", "present hepatomegaly"}),
        ("The left kidney has a simple cyst.", {"present renal cyst left"}),
        ("There is a stone in the gallbladder.", {"present gallstones"}),
        ("T7 is wedged.", {"present vertebral compression"}),
        ("A right-sided pacemaker is in place.", {"present pacemaker or defibrillator right"}),
        # Things that only look like findings.
        ("Schmorl nodules indent the end plates.", {"present Schmorl node"}),
        ("A nodule is seen in the left thyroid lobe.", {"present thyroid nodule left"}),
        ("Emphysema tracks through the pectoral muscles.", {"present subcutaneous emphysema"}),
        ("Clinical history: emphysema.\nThe heart is enlarged.", {"present cardiomegaly"}),
        ("There is a history of pneumothorax.", set()),
        ("Left lung: It enhances evenly.", set()),
    ],
)
def test_a_text_is_read_as_a_radiologist_would_read_it(text, expected):
    assert said(text) == expected


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        ("A 1.2 x 0.8 cm nodule.", {(12, 8)}),
        ("There is a nodule in the RUL. It measures 8 mm.", {(8,)}),
        ("Several nodules are seen. The largest is 9 mm.", {(9,)}),
        ("The mass exceeds the 3 cm threshold.", set()),
        ("A nodule smaller than 5 mm.", set()),
        ("The nodule lies 2 cm from the pleura.", set()),
        ("A nodule in the 6-8 mm range.", set()),
        ("A mass just over 5 cm wide.", {(50,)}),
        ("There is a mass. It is 40 mm, and smooth rather than spiculated.", {(40,)}),
    ],
)
def test_only_a_measurement_is_a_size(text, sizes):
    assert {size for one in read(text).mentions if one.finding for size in one.details.sizes} == sizes


def test_each_part_of_a_mention_has_the_span_of_its_words():
    text = "İ. **Lungs:** Possibly two small nodules, up to 4 mm, in the left lower lobe superior segment."
    [mention] = read(text).mentions
    assert {part: [text[start:end] for start, end in spans] for part, spans in mention.spans().items()} == {
        "finding": ["nodules"],
        "status": ["Possibly"],
        "number": ["two"],
        "degree": ["small"],
        "size": ["4 mm"],
        "side": ["left"],
        "lobe": ["lower lobe"],
        "segment": ["superior segment"],
    }


def test_a_sentence_that_is_not_understood_is_reported_but_one_about_technique_is_not():
    reading = read("The heart is large. The zorbule is askew. Motion artifact limits the study.")
    assert [one.text for one in reading.not_understood] == ["The zorbule is askew."]


PHRASES = (
    "no not none left right both upper lobe nodule effusion nodes 12 1,5 mm x cm ( ) (a) , . : ; | # **",
    "\n the heart enlarged and or with than normal is seen in of it same side lingula base free",
    '" • ? — (-) ² ٣ İ 🫁',
)
WORDS = [word for phrase in PHRASES for word in phrase.split(" ")]


@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=30).map(" ".join), max_size=20))
def test_any_text_is_read_and_every_span_lies_within_its_sentence(texts):
    for text in texts:
        for mention in read(text).mentions:
            sentence = mention.sentence
            assert text[sentence.start : sentence.end] == sentence.text
            for start, end in (span for spans in mention.spans().values() for span in spans):
                assert sentence.start <= start < end <= sentence.end


@pytest.mark.parametrize(
    "text",
    [
        "A 5 mm nodule is in the right upper lobe. " * 2000,
        "a 5 mm nodule in the right upper lobe, " * 2000,
        " ".join(f"A {size} mm nodule is in the right lung." for size in range(2000)),
    ],
    ids=["a loop", "one sentence", "a count"],
)
def test_a_text_that_never_ends_gives_a_bounded_number_of_mentions(text):
    assert 0 < len(read(text).mentions) <= MENTION_LIMIT


def test_what_follows_a_loop_is_still_read():
    assert said("It is 5 mm. That seems right. " * 2000 + "There is a left pneumothorax.") == {
        "present pneumothorax left"
    }


@pytest.mark.parametrize(
    "text",
    [
        "I look hard for a cavity and can't find one.",
        "I was expecting an effusion, but there isn't one.",
        "I cannot convince myself of any ground-glass opacity.",
        "The air has not spread into the mediastinum.",
        "Your heart is not bigger than it should be.",
    ],
)
def test_an_informal_denial_states_no_finding(text):
    assert not [one for one in read(text).mentions if one.finding and one.status == "present"]
