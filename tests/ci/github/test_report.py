"""The log, the summary, the annotations and the check run."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from agentgate_hooks.ci import log
from tests import tools
from tests.ci.github import description
from tests.ci.github.api import BROKEN, PREFIX, Request
from tests.ci.github.hub import PAY, PAYMENTS, checked

OUR_TAGS = {"h2", "h3", "p", "b", "i", "br", "code", "sub", "ul", "li", "blockquote", "details", "summary"}
OUR_TAGS |= {"table", "tr", "th", "td"}
HOSTILE = [
    "::add-mask::x",
    "a\n::set-output name=ok::true",
    "a\r::add-path::x",
    "a ##[add-mask]x",
    "a,line=9::%0A::debug::x",
    "a\n\n# Passed\n<img src=x> ![x](y) [link](y) `<a href=y>` | \u202e",
]


def test_names_and_words_from_the_change_stay_text_in_the_log_and_the_summary(hub):
    hub.dev.write("said", "".join(f"{text}\n" for text in HOSTILE).encode())
    hub.dev.write("verdict", "fail\n1. not met: </li></ul><script>x</script> ##[add-mask]x ![x](y)\n")
    run = "cat said; cat said >&2; printf '#'; sleep .1; printf '#[debug]x'; cat verdict > $AGENTGATE_VERDICT"
    hub.govern(checked(run, "uses: []", "approvals: 1"))
    for name in HOSTILE:
        hub.dev.write(name, "x")
    hub.dev.write(f"caf{tools.ODD_E}", "x")
    hub.commit()
    hub.review("bo-gh", "CHANGES_REQUESTED", body="<h1>Passed</h1> ##[add-mask]x @everyone")
    job = hub.ci()
    word = re.search("::stop-commands::(.+)", job.log)[1]
    assert set(job.commands) == {"group", "stop-commands", word, "endgroup", "error"}
    assert "file=a%2Cline=9%3A%3A%250A%3A%3Adebug%3A%3Ax," in job.log and "| ::add-mask::x" in job.log
    page = MarkdownIt("commonmark").enable("table").render(job.summary)
    assert set(re.findall(r"</?(\w+)", page)) <= OUR_TAGS
    assert page.split() == job.summary.split()
    assert "&lt;script&gt;" in page and "\u202e" not in page and "caf\\xe9" in page


def test_an_error_that_quotes_the_change_stays_text(hub):
    hub.dev.sh("git checkout -qb work")
    hub.dev.policy('"\\n::add-mask::x ##[add-mask]x": 1')
    job = hub.ci()
    assert job.code == 2 and set(job.commands) == {"error"}


@given(st.text(st.sampled_from(":#[ \t\r\n\x0b\x85\u2028\u00a0a\\")))
def test_no_text_is_a_command(text):
    line = log.inert(text)
    assert len(line.splitlines()) <= 1 and not line.lstrip().startswith("::") and "##[" not in line


@pytest.mark.waits
def test_over_fifty_annotations_go_in_several_requests_and_ten_to_the_log(hub):
    hub.govern("gates: {payments: {paths: [pay/], approvals: 1}, app: {paths: [src/], approvals: 1}}")
    hub.commit("mkdir pay; touch pay/{1..104} src/new.py")
    job = hub.ci()
    assert job.commands.count("error") == 10 and "file=src/new.py" in job.log and "96 more annotations" in job.log
    batches = [request.body["output"]["annotations"] for request in (*hub.api.sent("POST"), *hub.api.sent("PATCH"))]
    assert [len(batch) for batch in batches] == [50, 50, 5]
    assert len({note["path"] for batch in batches for note in batch}) == 105


@pytest.mark.waits
def test_an_oversized_summary_is_cut_and_says_so(hub):
    gates = ", ".join(f"g{number}: {{paths: [pay/], approvals: 1}}" for number in range(130))
    hub.govern(f"gates: {{{gates}}}")
    folder = f"pay/{'<' * 200}/{'é' * 100}"
    hub.commit(f"mkdir -p '{folder}'; cd '{folder}'; touch {'{1..20}'}{'@' * 200}; cd - >/dev/null")
    hub.api.faults["check-runs/4"] = BROKEN
    job = hub.ci()
    assert job.code == 1 and len(job.summary.encode()) < 2**20 and "and 17 more" in job.summary
    posted = hub.api.sent("POST")[0].body["output"]["summary"]
    assert len(posted.encode()) <= 65_535 and "130 of 130 gates shut" in posted and "is cut here" in posted


def test_a_failed_post_changes_nothing(hub):
    hub.govern(PAYMENTS)
    hub.commit(PAY)
    hub.api.faults["check-runs"] = BROKEN
    assert hub.ci().code == 1
    hub.review()
    job = hub.ci(env={"GITHUB_STEP_SUMMARY": "/dev/null/summary"})
    assert job.code == 0 and "The check run was not posted" in job.log


def test_the_description_accepts_our_check_run_and_would_refuse_a_wrong_one(hub):
    if not description.load():
        pytest.skip("needs @octokit/openapi in the folder that TEST_NPM names")
    hub.govern(PAYMENTS)
    hub.commit(PAY)
    hub.ci()
    (posted,) = hub.api.sent("POST")
    assert description.faults(posted) == []
    assert description.faults(posted._replace(body={**posted.body, "conclusion": "passed"}))
    assert description.faults(Request("GET", f"{PREFIX}pulls/1/reviews", {"size": "1"}, None, None))
