"""Secrets stay out of what is stored."""

import pytest

from agentgate_hooks.record.redaction import HIDDEN, redact, redact_bytes
from tests.people import Person, evidence_files, govern

SECRET = "hunter2-hunter2-hunter2"


def stored(repo, home):
    files = [path for folder in (repo.path / ".git", home) for path in folder.rglob("*") if path.is_file()]
    return [path for path in [*files, *evidence_files(repo)] if b"hunter2" in path.read_bytes()]


@pytest.mark.parametrize(
    "name",
    ["API_KEY", "GITHUB_TOKEN", "PGPASSWORD", "aws_secret_access_key", "DB_PASS", "MYSQL_PWD", "npm_config__authToken"],
)
def test_a_secret_variables_value_is_hidden(name):
    assert redact(f"401 with {SECRET}.", {name: SECRET}) == f"401 with {HIDDEN}."


@pytest.mark.parametrize(
    "name",
    ["PWD", "PATH", "SSH_AUTH_SOCK", "GIT_AUTHOR_NAME", "KEYBOARD", "TOKEN_FILE", "TOKENIZERS", "GIT_CONFIG_KEY_0"],
)
def test_an_ordinary_variables_value_stays(name):
    assert redact(SECRET, {name: SECRET}) == SECRET


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        (f"cut at {SECRET[:14]}...", SECRET, "cut at *..."),
        ("second-line", "first-line\nsecond-line", "*"),
        ("it is true", "true", "it is true"),
        (f"{SECRET}{SECRET}", f" {SECRET}\n", "**"),
        ("ghp_" + "a1" * 18, "", "*"),
        ("key sk-ant-api03-" + "aB" * 20, "", "key *"),
        ("AKIA" + "A1" * 8, "", "*"),
        ("Authorization: Bearer " + "x1" * 10, "", "Authorization: Bearer *"),
        ("postgres://app:s3cret@db/shop", "", "postgres://app:*@db/shop"),
        ("a\n-----BEGIN RSA PRIVATE KEY-----\nMII\n-----END RSA PRIVATE KEY-----\nb", "", "a\n*\nb"),
        ("task-list-of-things-to-do sk-learn-is-not-installed-here " + "ab12" * 10, "", None),
    ],
)
def test_what_is_hidden(text, value, expected):
    assert redact(text, {"TOKEN": value}) == (expected or text).replace("*", HIDDEN)


def test_raw_output_keeps_its_other_bytes():
    assert redact_bytes(b"\xff" + SECRET.encode(), {"TOKEN": SECRET}) == b"\xff" + HIDDEN.encode()


def test_a_secret_in_a_note_reaches_neither_the_record_nor_signed_evidence(repo, home):
    repo.write("review.sh", 'echo "VERDICT: FAIL"; echo "1. not met: 401 with $API_KEY"')
    govern(repo, "checks: {review: {run: sh review.sh}}", agents=[bot := Person("bot")])
    ran = repo.agentgate("check", "review", "--sign", bot.key, "--json", env={"API_KEY": SECRET})
    assert (ran.code, ran.json["criteria"][0]["note"]) == (1, f"401 with {HIDDEN}")
    assert (len(evidence_files(repo)), stored(repo, home)) == (1, [])


def test_hiding_a_secret_cannot_change_the_verdict(repo):
    ran = repo.agentgate("check", "--", "printf", r"VERDICT: PASS\nVERDICT: FAIL\n", env={"TOKEN": "VERDICT: FAIL"})
    assert ran.code == 3


@pytest.mark.parametrize(
    "argv",
    [
        ["sh", "-c", "echo changed > README", SECRET],
        ["env", f"API_KEY={SECRET}", "sh", "-c", 'echo "VERDICT: FAIL"; echo "1. not met: $API_KEY"'],
        [f"API_KEY={SECRET} make test"],
    ],
    ids=["void", "repeated in a note", "not started"],
)
def test_a_commands_arguments_are_not_stored(repo, home, argv):
    repo.agentgate("check", "--", *argv)
    assert (len(repo.record("verdict")), stored(repo, home)) == (1, [])


def test_arguments_are_stored_on_request(repo):
    repo.policy("record: {arguments: true}")
    repo.agentgate("check", "--exit-code", "--", "true", "-q")
    assert repo.record("verdict")[0]["result"]["way"]["checker"] == "true -q"
