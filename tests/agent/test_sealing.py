import pytest

from recon.agent.sealing import KEY_FILE, KEY_VARIABLE, Seal, WrongKey


def test_the_key_file_is_made_once_and_is_private(tmp_path):
    sealed = Seal.of(tmp_path, create=True).close({"text": "Zürich"})
    assert Seal.of(tmp_path, create=True).open(sealed) == {"text": "Zürich"}
    assert [(path.name, path.stat().st_mode & 0o777) for path in tmp_path.iterdir()] == [(KEY_FILE, 0o600)]


def test_a_key_in_the_environment_needs_no_file_and_another_opens_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "a" * 32)
    sealed = Seal.of(tmp_path, create=True).close("words")
    assert not list(tmp_path.iterdir())
    with pytest.raises(WrongKey, match="another key"):
        Seal("b" * 32).open(sealed)


def test_a_short_or_missing_key_is_refused(tmp_path, monkeypatch):
    with pytest.raises(WrongKey, match="Restore it"):
        Seal.of(tmp_path, create=False)
    monkeypatch.setenv(KEY_VARIABLE, "secret")
    with pytest.raises(WrongKey, match="too short"):
        Seal.of(tmp_path, create=True)
