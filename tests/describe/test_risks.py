import pytest

from clippy.describe.risks import OUTSIDE, SECRETS, command_risks, write_risks

CUES = {
    "recursive delete": ["rm -rf build", "cd x && /bin/rm -v -fR y", "rm x --recursive", "find . -name '*.o' -delete"],
    "force push": ["git push -f", "git -C x push origin main --force-with-lease", "git push origin +main"],
    "runs as root (sudo)": ["sudo ls", "ls && /usr/bin/sudo id"],
    "download piped to a shell": ["curl -s x | sh", "wget -O- x|/bin/bash -s", 'bash -c "$(curl x)"', "sh <(curl x)"],
    OUTSIDE: ["echo x > /etc/hosts", "echo x >>../y", "ls | tee -a ~/log", "cp a b /opt/c", "touch $HOME/x"],
    SECRETS: ["cat .env", "cat config/.env.local", "less ~/.ssh/config", "openssl x509 -in server.pem"],
}


@pytest.mark.parametrize(("cue", "command"), [(cue, each) for cue, commands in CUES.items() for each in commands])
def test_cues(cue, command):
    assert command_risks(command, "/work/app") == (cue,)


@pytest.mark.parametrize(
    "command",
    [
        "rm -f a; ls -R",
        "git push --follow-tags",
        "curl x | shasum",
        "curl x || sh fallback.sh",
        "make 2>&1 >/dev/null > out.txt",
        "cp /etc/hosts .",
        "cat .env.example; node -e process.env.HOME",
        "echo pseudo code",
    ],
)
def test_look_alikes_give_no_cue(command):
    assert command_risks(command, "/work/app") == ()


def test_a_write_is_judged_by_where_it_lands(tmp_path):
    (tmp_path / "app").mkdir()
    (tmp_path / "app" / "link").symlink_to(tmp_path)
    paths = ["src/a.py", "link/a.py", "../app2/a.py", ".env"]
    assert [write_risks([path], str(tmp_path / "app")) for path in paths] == [(), (OUTSIDE,), (OUTSIDE,), (SECRETS,)]


def test_a_command_too_long_to_check_says_so():
    assert command_risks("rm x " * 20_000, "/work/app") == ("too long to check in full",)
