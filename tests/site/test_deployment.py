import logging
import re

from django.db import IntegrityError

from cortex_review.reviews import views
from tests.reviews.work import edit, make_batch, submit, take
from tests.servers import Site


def test_check_deploy_finds_nothing_behind_tls(tmp_path):
    site = Site(tmp_path, CORTEX_REVIEW_URL="https://review.example.org")
    assert "no issues" in site.run("check", "--deploy", "--fail-level", "WARNING").stdout


def test_a_page_allows_nothing_from_elsewhere_and_nothing_inline_but_its_own_styles(api, db):
    pages = [api().get("/sign-in") for _ in "12"]
    nonces = {re.search(r'nonce="([^"]+)"', page.text)[1] for page in pages}
    for page in pages:
        sources = {
            source for rule in page["Content-Security-Policy"].split(";") for source in rule.split()[1:]
        }
        assert sources - {f"'nonce-{nonce}'" for nonce in nonces} == {"'self'", "'none'", "data:"}
    assert len(nonces) == 2


def test_a_failure_is_logged_with_its_place_but_none_of_its_words(api, first, monkeypatch, caplog):
    def fail(assignment, reader, submission, base_version):
        raise IntegrityError(f"Failing row contains {submission.verdicts}") from KeyError(submission.verdicts)

    make_batch([first])
    client, words = api(first), "A private finding."
    client.raise_request_exception = False
    monkeypatch.setattr(views, "submit_review", fail)
    assert submit(client, take(client), answer=edit(words)).status_code == 500
    [ours] = (handler for handler in logging.root.handlers if handler.name == "stderr")
    logged = "".join(map(ours.format, caplog.records))
    assert ("IntegrityError" in logged, "in _submitted" in logged, words in logged) == (True, True, False)
