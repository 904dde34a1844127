"""An install keeps what the user wrote in a config with comments, and an uninstall restores every byte."""

import json
import tomllib

import pytest

from clippy.agents.registry import AGENTS
from clippy.hooks.json_edit import without_comments
from clippy.model import ClippyError

JSON = [
    None,
    "{}",
    '// mine\n{\n  "url": "http://a/*b*/" // mine\n}\n',
    '{\n  "a": 1\n  // mine, too\n}\n',
    '\ufeff{\r\n\t/* mine " */ "a": 1 /* mine */\r\n}',
    "{ // mine\n}",
    '{"a": 1 // mine\n}',
    '{\n  "hooks": {\n    // mine\n  }\n}',
    '{"hooks": {"SessionStart": [ /* mine */ {"hooks": [{"command": "x"}]} // mine\n]}}',
]
TOML = [
    None,
    "",
    "# mine\nmodel = 'a'",
    "\ufeff# mine\r\n[providers.a]\r\nkey = 'b' # mine\r\n",
    '[[hooks]] # mine\nevent = "Stop"\ncommand = """\nx"""\n\n# mine\n',
    '[[hooks]]\nevent = "Stop"\ncommand = "mine"',
    "hooks = [] # mine\n[a]\nb = 1\n",
    'hooks = [{event = "Stop", command = "mine"}]\n',
]


def installer_with(paths, name, text):
    installer = AGENTS[name].installer(paths)
    installer.folder.mkdir()
    if text is not None:
        installer.file.path.write_bytes(text.encode())
    return installer


@pytest.mark.parametrize(("name", "text"), [*(("qwen", each) for each in JSON), *(("kimi", each) for each in TOML)])
def test_comments_stay_and_the_bytes_come_back(paths, name, text):
    installer = installer_with(paths, name, text)
    installer.install().apply()
    installed = installer.file.path.read_bytes().decode("utf-8-sig")
    assert (tomllib.loads(installed) if name == "kimi" else json.loads(without_comments(installed)))["hooks"]
    assert installed.count("mine") == (text or "").count("mine")
    assert installer.status().complete and not installer.install().diff
    installer.uninstall().apply()
    assert (installer.file.path.read_bytes().decode() if installer.file.path.exists() else None) == text


def test_what_the_user_adds_after_our_tables_stays(paths):
    installer = installer_with(paths, "kimi", "a = 1")
    installer.install().apply()
    installer.file.path.write_text(installer.file.path.read_text() + "[b]\nc = 2\n")
    installer.uninstall().apply()
    assert installer.file.path.read_text() == "a = 1\n[b]\nc = 2\n"


@pytest.mark.parametrize(("name", "text"), [("gemini", "{} /* open"), ("kimi", "a ="), ("kimi", "hooks = 1")])
def test_a_broken_file_is_left_untouched(paths, name, text):
    with pytest.raises(ClippyError, match="left untouched"):
        installer_with(paths, name, text).install()


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("qwen", '{"disableAllHooks": true} // why', "disableAllHooks"),
        ("gemini", '{"hooksConfig": {"enabled": false}}', "hooksConfig.enabled"),
        ("gemini", '{"hooksConfig": {"disabled": ["clippy"]}}', "hooksConfig.disabled"),
        ("kimi", '[[hooks]]\nevent = "Stop"\ncommand = "x"\nname = "y"\n', "refuses: name"),
    ],
)
def test_the_doctor_names_a_setting_that_switches_hooks_off(paths, name, text, cause):
    (finding,) = installer_with(paths, name, text).switched_off()
    assert cause in finding.message
