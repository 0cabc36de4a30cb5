import pytest

from cortex_review.common.errors import UserError
from cortex_review.language.vocabulary_files import SETTING, read_tables
from tests.servers import Site


@pytest.fixture
def own(tmp_path, monkeypatch):
    monkeypatch.setenv(SETTING, str(path := tmp_path / "own.toml"))
    return path


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('[findings.Atelectasis]\norgan = "lung"', r'Write it as \[findings."atelectasis"\]'),
        ('[findings."pleural efusion"]\nterms = ["x"]', "nearest known name is pleural effusion"),
        ('[findings.x]\norgan = "ribs"', "nearest known name is rib"),
        ('[findings.x]\norgan = ""', "needs an organ"),
        ('[findings.""]\norgan = "lung"', "no name"),
        ('[findings.emphysema]\nterms = ["one | another"]', "a space beside"),
        ('[findings.emphysema]\nlabels = ["Emfysema"]', "Emfysema is not one of .*Emphysema"),
        ("[findings.emphysema]\nalso = { hilum = 3 }", "also, hilum must be a list"),
        ('[findings.emphysema]\nalso = { hilum = ["zzz"] }', r"no zzz in \[appearances\]"),
        ('[segments.x]\nplace = "Left upper lobe"', "place must be a side, a lobe or both"),
    ],
)
def test_a_mistake_that_would_be_misread_or_ignored_is_refused(own, content, cause):
    own.write_text(content)
    with pytest.raises(UserError, match=rf"own\.toml.*{cause}"):
        read_tables()


def test_the_same_keys_are_taken_when_they_are_right(own):
    own.write_text(
        '[findings.x]\norgan = "lung"\nlabels = ["Emphysema"]\nalso = { hilum = ["cyst"] }\n'
        '[segments.y]\nplace = "left upper"'
    )
    tables = read_tables()
    assert tables["findings"]["x"] == {"organ": "lung", "labels": ["Emphysema"], "also": {"hilum": ["cyst"]}}
    assert tables["segments"]["y"] == {"place": "left upper"}


def test_the_server_does_not_start_with_a_faulty_file(own, tmp_path):
    own.write_text("[findings.x]")
    with Site(tmp_path, **{SETTING: str(own)}) as site:
        assert site.start("serve", "--port", 0, "--no-workers").wait(60) == 1
        assert "[findings.x] needs an organ" in site.log.read_text()
