import numpy as np
import pytest

from cortex_review.stats.clustered import difference, estimate


def test_questions_of_one_patient_count_for_less_than_independent_ones():
    right, every = np.repeat([1, 0] * 20, 10), np.ones(400)
    alone, together = (
        estimate([right, every], patients) for patients in (np.arange(400), np.arange(400) // 10)
    )
    assert (alone.value, alone.high) == (0.5, pytest.approx(0.55, abs=0.002))
    assert together.high == pytest.approx(0.67, abs=0.01)


def test_one_patient_gives_no_interval_and_no_question_no_value():
    assert estimate([np.array([1, 0]), np.ones(2)], np.zeros(2, int)) == (0.5, None, None)
    assert estimate([np.zeros(2), np.zeros(2)], np.arange(2)).value is None


def test_the_same_answers_still_leave_room_for_a_difference():
    counts = [np.array([1, 0] * 10), np.ones(20)]
    found = difference(counts, counts, np.arange(20))
    assert found.low < found.value == 0 < found.high
