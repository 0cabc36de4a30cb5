import pytest
from django.core.management import call_command

from cortex_review.batches.models import BatchOptions
from tests.reviews.work import make_batch, ok


@pytest.mark.parametrize(
    "name", [field.name for field in BatchOptions._meta.get_fields() if isinstance(field.default, bool)]
)
def test_a_switch_declared_on_the_model_is_a_flag_and_a_field_of_the_api(name, api, admin, first):
    address, flag = f"/api/v1/batches/{make_batch([first]).pk}/", name.replace("_", "-")
    call_command("change_batch", "pilot", f"--{flag}")
    assert ok(api(admin).get(address))[name] is True
    call_command("change_batch", "pilot", f"--no-{flag}")
    assert ok(api(admin).get(address))[name] is False
    assert ok(api(admin).patch(address, {name: True}))[name] is True


def test_none_unsets_a_date_or_a_number_but_is_plain_text_in_the_guidelines(first):
    batch = make_batch([first], due="2030-01-02", release_after_days=3)
    call_command("change_batch", "pilot", "--due=none", "--release-after=none", "--guidelines=none")
    batch.refresh_from_db()
    assert (batch.due, batch.release_after_days, batch.guidelines) == (None, None, "none")
