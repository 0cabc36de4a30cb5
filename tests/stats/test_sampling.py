import codecs
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cortex_review.batches.id_lists import parse_ids
from cortex_review.common.decoding import text_of
from cortex_review.common.errors import UserError
from cortex_review.stats.sampling import allocate, systematic


@given(
    st.lists(st.integers(1, 60), min_size=1, max_size=6),
    st.floats(0, 1),
    st.sampled_from(["proportional", "equal"]),
)
def test_an_allocation_adds_up_and_leaves_no_stratum_out(sizes, share, allocation):
    sample = len(sizes) + round(share * (sum(sizes) - len(sizes)))
    strata = allocate({str(at): size for at, size in enumerate(sizes)}, sample, allocation)
    assert sum(stratum.sample for stratum in strata) == sample
    assert all(1 <= stratum.sample <= stratum.population for stratum in strata)


def test_cortexs_task_types_get_their_share_or_the_same():
    sizes = {"closedended": 8910, "openended": 64211, "report": 3039}
    assert [stratum.sample for stratum in allocate(sizes, 1000, "proportional")] == [117, 843, 40]
    assert [stratum.sample for stratum in allocate(sizes, 12000, "equal")] == [4481, 4480, 3039]


@given(st.integers(1, 30), st.integers(1, 30))
def test_over_every_start_a_systematic_draw_takes_each_unit_as_often_as_it_says(size, sample):
    draws = [dict(systematic(range(size), sample, bytes([start]))) for start in range(size)]
    assert {len(draw) for draw in draws} == {min(size, sample)}
    assert {sum(unit in draw for draw in draws) / size for unit in range(size)} == set(draws[0].values())


@pytest.mark.parametrize(
    "saved",
    [
        b"a1\nb 2\n\n003\na1\n",
        b"a1, b 2, 003",
        b'"a1";\r\n"b 2";\r\n;\r\n"003";\r\n',
        b"Chosen for review;;\r\n\r\nNote;ID;Type\r\nx;a1;report\r\n;b 2;\r\n;;\r\n;003;\r\n",
        codecs.BOM_UTF16_LE + "id\ttype\r\na1\tx\r\nb 2\ty\r\n003\tz".encode("utf-16-le"),
        codecs.BOM_UTF8 + b'["a1", {"id": "b 2"}, "003"]',
    ],
)
def test_a_list_of_ids_reads_the_same_however_it_was_saved(saved):
    assert parse_ids(text_of(io.BufferedReader(io.BytesIO(saved)), "ids", 1 << 20), "ids") == [
        "a1",
        "b 2",
        "003",
    ]


@pytest.mark.parametrize(
    ("text", "cause"), [("\n", "holds no id"), ("[1,", "is not one"), ("[1, null]", "entry 2")]
)
def test_a_list_that_cannot_be_read_says_why(text, cause):
    with pytest.raises(UserError, match=f"ids.txt.*{cause}"):
        parse_ids(text, "ids.txt")


def test_a_title_over_a_bare_column_of_ids_is_not_one_of_them():
    assert parse_ids("Chosen for review;\n;\na1;\n\n003;\n", "ids") == ["a1", "003"]
    assert parse_ids("left lung\n\nright lung\n", "ids") == ["left lung", "right lung"]
