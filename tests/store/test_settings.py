import pytest

from clippy.model.settings import Settings
from clippy.store.settings import load_settings


def load(tmp_path, content, **environ):
    (tmp_path / "settings.toml").write_bytes(content)
    return load_settings(tmp_path / "settings.toml", environ)


@pytest.mark.parametrize(
    "content", [b'version = 1\nnudge_secs = 30\ntheme = "dark"', b'\xef\xbb\xbfNudge-Secs="30"\r\n  theme = "Dark"\r\n']
)
def test_files_as_people_save_them(tmp_path, content):
    assert load(tmp_path, content) == (Settings(nudge_secs=30, theme="dark"), [])


@pytest.mark.parametrize("line", [b"nudge_secs = -1", b"nudge_secs = nan", b'nudge_secs = "soon"', b"nudge_sec = 5"])
def test_a_bad_value_is_named_and_falls_back_by_itself(tmp_path, line):
    settings, (problem,) = load(tmp_path, line + b'\ntheme = "dark"')
    assert settings == Settings(theme="dark")
    assert "nudge_sec" in problem


def test_a_broken_file_is_named_with_its_line(tmp_path):
    settings, (problem,) = load(tmp_path, b"\ntheme = dark")
    assert settings == Settings()
    assert "line 2" in problem


def test_variables_win_unless_they_are_bad(tmp_path):
    content = b"approval_hold_secs = 5\nquestion_hold_secs = 6"
    settings, (problem,) = load(tmp_path, content, CLIPPY_APPROVAL_HOLD_SECS="1.5", CLIPPY_QUESTION_HOLD_SECS="x")
    assert (settings.approval_hold_secs, settings.question_hold_secs) == (1.5, 6)
    assert "CLIPPY_QUESTION_HOLD_SECS" in problem
