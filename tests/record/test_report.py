import csv
import io
import re
import subprocess
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from agentgate_hooks import record
from agentgate_hooks.cli.report import csv as csv_report
from agentgate_hooks.cli.report import markdown, overview
from tests.tools import tool

HOSTILE = (
    '</td></li>"><script>document.title="ran"</script><img src=x onerror=alert(1)>',
    "[link](https://example.com) ![image](x) www.example.com @someone #12 `a` **b** | c \\| d &lt;",
    "=HYPERLINK(1)",
    "a;=1+1",
    " \t@SUM(1)",
    "line\nbreak\r\x1b[2J\u202e\udcff",
)


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def add(project, kind, asked, answer, by="the policy", **details):
    record.append(project.state, kind, asked=asked, answer=answer, by=by, **details)


def rendered(source):
    return Page(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(source))


@pytest.fixture
def busy(repo):
    repo.policy("checks: {tests: {run: 'true'}}\ngates: {pay: {paths: [a], checks: [tests]}}")
    state = repo.state  # finding it starts git
    allowed = {"answer": "allowed", "by": "the policy", "agent": "Codex", "arguments": {"key": "SECRET"}}
    for number in range(300):
        record.append(state, "tool", asked="Read" if number % 3 else "Bash", **allowed)
    add(repo, "tool", "Bash", "refused", agent="Codex", reason="It would lose work.", arguments={"key": "SECRET"})
    add(repo, "permission", "Bash(npm publish*)", "allowed once", "bo")
    add(repo, "item", "approval of pay", "asked", item=7, gate="pay", id="f" * 64, keys=["item 7"], routine=True)
    add(repo, "approval", f"approve pay {'f' * 64}", "changes", "ana", gate="pay", id="f" * 64, note="Round down.")
    add(repo, "verdict", "check tests", "pass", "checker tests", time="2030-01-31T12:00:00Z")
    add(repo, "request", "approve docs", "timed-out", record.NOBODY, gate="docs", time="2030-02-01T00:00:00Z")
    return repo


@pytest.mark.parametrize("form", ["html", "markdown"])
def test_decisions_stand_out_from_allowed_tool_calls(busy, form):
    source = busy.agentgate("log", "--format", form).out
    text = " ".join((Page(source) if form == "html" else rendered(source)).text.split())
    for told in ("300 tool calls", "Read (200), Bash (100)", "It would lose work.", "called by Codex", "Round down."):
        assert told in text
    assert "ana a person changes asked for (1)" in re.sub(r"ana ?a person ?", "ana a person ", text)
    assert "silence, taken as a no" in text and "chain is whole: 306 entries" in text
    assert text.count("Read") == 1 and "SECRET" not in source
    assert busy.agentgate("log", "--format", form, "--all").out.count("Read") == 200


def test_csv_has_a_row_for_each_entry(busy):
    source = busy.agentgate("log", "--format", "csv").out
    rows = list(csv.DictReader(io.StringIO(source)))
    assert [row["n"] for row in rows] == [str(number) for number in range(1, 307)] and "SECRET" not in source
    assert [rows[303][key] for key in ("by", "role", "answer", "details")] == [
        "ana",
        "person",
        "changes",
        "note: Round down.",
    ]


@pytest.mark.parametrize(
    ("filters", "numbers"),
    [
        ("--item 7", [303, 304]),
        ("--gate PAY", [303, 304, 305]),
        ("--kind Permission,request --kind approval", [302, 304, 306]),
        ("--since 2030-01-31 --until 2030-01-31", [305]),
        ("--since 2030-01-31T14:00:01+02:00", [306]),
        ("--gate pay --kind verdict", [305]),
        ("--kind tool -n 2", [300, 301]),
        ("--until 7d", []),
    ],
)
def test_filters(busy, filters, numbers):
    assert [entry["n"] for entry in busy.agentgate("log", "--json", *filters.split()).json["entries"]] == numbers
    rows = csv.DictReader(io.StringIO(busy.agentgate("log", "--format", "csv", *filters.split()).out))
    assert [int(row["n"]) for row in rows] == numbers


@pytest.mark.parametrize("words", ["--since 01/02/2030", "--format pdf", "--format csv --json", "--verify --item 1"])
def test_bad_options_are_refused(repo, words):
    assert repo.agentgate("log", *words.split()).code == 2


@pytest.mark.parametrize(("form", "sign"), [("html", "No entries"), ("markdown", "No entries"), ("csv", "n,time,kind")])
def test_an_empty_record(folder, form, sign):
    assert sign in folder.agentgate("log", "--format", form).out


@pytest.mark.parametrize("form", ["html", "markdown", "csv"])
def test_no_filter_hides_an_edited_entry(busy, form):
    busy.sh('sed -i \'s/"changes"/"approve"/\' .git/agentgate/record/000001.jsonl')
    source = busy.agentgate("log", "--format", form, "--kind", "request").out
    assert "an entry that was edited" in source and (form == "csv" or "not as it was written" in source)


def test_a_reader_that_goes_away_is_no_error(busy):
    for _ in range(4):
        add(busy, "gate", "x" * 2000, "open", reason="\n".join(["y" * 2000] * 30))
    assert busy.attempt("agentgate log --format csv | head -c 1").err == ""


@pytest.fixture
def hostile(repo):
    for text in HOSTILE:
        add(repo, text, text, text, text, role=text, item=text, gate=text, reason=text)
    return repo


def test_html_is_inert_and_self_contained(hostile):
    page = Page(hostile.agentgate("log", "--format", "html", env={"LANG": "C", "PYTHONUTF8": "0"}).out)
    assert not {"script", "img", "a", "link"} & set(page.tags) and not {"src", "href", "onerror"} & page.attributes
    assert HOSTILE[0] in page.text and r"\x1b[2J\u202e\xff" in page.text


def test_chromium_shows_the_page_and_runs_nothing(hostile, tmp_path):
    (path := tmp_path / "report.html").write_text(hostile.agentgate("log", "--format", "html").out)
    quiet = ("--no-sandbox", "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND")
    shown = subprocess.run(
        [tool("chromium"), "--headless", *quiet, "--dump-dom", path.as_uri()], capture_output=True, timeout=120
    )
    dom = shown.stdout.decode()
    assert "<title>Who decided what in project</title>" in dom and dom.count('<li class="entry') == len(HOSTILE)


def test_markdown_is_inert(hostile):
    page = rendered(hostile.agentgate("log", "--format", "markdown").out)
    assert set(page.tags) <= {"h1", "h2", "p", "table", "thead", "tbody", "tr", "th", "td", "code", "strong"}
    assert HOSTILE[0] in page.text and page.tags.count("strong") == len(HOSTILE)


@given(st.text("ab1 .:`*_|\\<>[]()!&;#@~$-/", min_size=1))
def test_any_text_stays_itself_in_one_markdown_cell(text):
    page = rendered(f"| {markdown.literal(text)} | end |\n|---|---|\n")
    assert page.tags.count("th") == 2 and set(page.tags) <= {"table", "thead", "tr", "th", "code"}
    assert "".join(page.text.split()) == "".join(text.split()) + "end"


@pytest.mark.parametrize(
    "text", ["www.example.com", "https://a", "@ana", "#12", "a@b.co", "deadbeef1", ":tada:", "$x$"]
)
def test_what_github_would_link_is_code(text):
    assert markdown.literal(text) == f"`{text}`"


@given(st.sampled_from(HOSTILE) | st.text('=+-@;," \t\r\na1'), st.sampled_from(",;"))
def test_no_cell_is_a_formula_whichever_separator_a_spreadsheet_expects(text, separator):
    entry = {"n": 1, "time": "", **dict.fromkeys(("kind", "asked", "answer", "by", "reason"), text)}
    rows = list(csv.reader(io.StringIO("".join(csv_report.render([entry]))), delimiter=separator))
    assert not [cell for row in rows for cell in row if cell.lstrip().startswith(("=", "+", "-", "@"))]


def test_a_long_timeline_keeps_the_newest_and_announces_the_cut():
    entries = [{"n": n, "time": "", "kind": "gate", "asked": "a", "answer": "open", "by": "ana"} for n in range(9)]
    seen = overview.Overview(entries, everything=False, max_rows=2)
    assert [row.number for row in seen.timeline] == ["7", "8"] and "7 older rows not shown" in seen.omissions[0]
