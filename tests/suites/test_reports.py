"""What JavaScript runners really printed, less the details of each failure. test_runners.py runs them."""

import pytest

from agentgate_hooks.suites import reports

TAPE = """\
TAP version 13
# adds
ok 1 should be strictly equal
ok 2 later # SKIP
# subtracts
not ok 3 should be strictly equal

1..3
# tests 3
# pass  2
# fail  1
"""
TAP_16 = """\
TAP version 13
# Subtest: t.js
    # Subtest: adds
        ok 1 - should be equal
        1..1
    ok 1 - adds # time=4.127ms
    ok 2 - later # SKIP
    # Subtest: subtracts
        not ok 1 - should be equal
        1..1
    not ok 3 - subtracts # time=0.397ms
    1..3
not ok 1 - t.js # time=2029.344ms
# time=2086.801ms
"""
TAP_18 = f"{TAP_16}# {{ total: 3, pass: 1, fail: 1, skip: 1 }}\n"
AVA = "  \u2714 adds\n  \u2718 [fail]: subtracts\n\n  1 test passed\n  1 test failed\n  1 test skipped\n"
READERS = (reports.tape, reports.tap, reports.ava, reports.node, reports.mocha)


@pytest.mark.parametrize(
    ("reader", "output"), [(reports.tape, TAPE), (reports.tap, TAP_16), (reports.tap, TAP_18), (reports.ava, AVA)]
)
def test_a_report_is_read_by_one_reader_and_skipped_tests_do_not_pass(reader, output):
    run = reports.Run(output, "", 0)
    assert reader(run)[:3] == (1, 1, ["subtracts"])
    assert [other for other in READERS if other(run)] == [reader]
