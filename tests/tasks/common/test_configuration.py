import pytest

from p3core.errors import InputError
from tasks.common.configuration import load_settings


@pytest.fixture
def toml(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "p3.toml"


def test_flags_beat_variables_which_beat_the_file(toml, monkeypatch):
    toml.write_text('\ufeffwarehouse = "file"\nlimit = 1\ngroup = false\n[fetch]\ndelay_s = 5\nretries = 0\n')
    for name, value in {"WAREHOUSE": "env", "LIMIT": "2", "FETCH__DELAY_S": "7", "FETCH__ALLOWED_HOSTS": "a,b"}.items():
        monkeypatch.setenv(f"P3_{name}", value)
    settings = load_settings(warehouse="flag", limit=None)
    assert (settings.warehouse, settings.limit, settings.group) == ("flag", 2, False)
    assert (settings.fetch.delay_s, settings.fetch.retries, settings.fetch.allowed_hosts) == (7, 0, ("a", "b"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[scrape]\nalsides = false", "no setting scrape.alsides. The nearest is scrape.allsides"),
        ('[outlets.Quill]\nratting = "left"', "outlets.Quill.ratting"),
        ('[outlets.Quill]\nrating = "purple"', "rating 'purple'"),
        ('limit = "many"', "limit"),
        ("limit = -1", "0 or more"),
        ("limit 5", "line 1"),
    ],
)
def test_a_wrong_setting_is_named(toml, text, message):
    toml.write_text(text)
    with pytest.raises(InputError, match=message):
        load_settings()
