import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentgate_hooks.items import budget, usage


@pytest.mark.parametrize(
    "text",
    [
        '{"model": "m", "cost": 0.25}',
        '\ufeff{\r\n  "Model": "m",\r\n  "COST_USD": "$0.25"\r\n}\r\n\r\n',
        '{"model": "m", "cost": 0.1}\n\n{"event": "other"}\n{"model": "m", "cost": 0.15}\n',
        '[{"type": "system"}, {"type": "result", "total_cost_usd": 0.25, "modelUsage": {"m": {"costUSD": 0.25}}}]',
        "# used\r\nModel: m\r\n\r\ncost: US$ 0.25  # so far\r\n",
        "model=m cost=2.5e-1",
        '// so far\n```json\n{"model": "m", "cost": 0.25}\n```\n',
        "model = 'm', cost = .25",
    ],
)
def test_usage_is_read_as_steps_write_it(text):
    assert usage.parse(text.encode()) == ("m", 0.25, "")


@pytest.mark.parametrize("cost", ["-1", "NaN", "Infinity", "1e999", "true", "null", '"0,25"', '"€1"', "[1]", "0.2 5"])
def test_a_cost_that_cannot_be_read_is_uncounted(cost):
    read = usage.parse(f'{{"cost": {cost}}}'.encode())
    assert read.cost is None and read.error


@pytest.mark.parametrize("data", [b"", b"cost: 0,25", b'{"model": "m"}', "cost=1".encode("utf-16"), b"[" * 10**5])
def test_other_files_are_uncounted_too(data):
    assert usage.parse(data).cost is None and usage.parse(data).error


def test_what_came_before_a_cut_off_line_still_counts():
    read = usage.parse(b'{"cost": 1}\n{"cost": 2')
    assert read.cost == 1 and "not valid JSON" in read.error


@given(st.binary() | st.text('{}[]":=, \n-.019costmdel').map(str.encode))
def test_no_file_gives_a_negative_cost_or_a_silent_zero(data):
    read = usage.parse(data)
    assert read.error if read.cost is None else read.cost >= 0


@pytest.mark.parametrize(("spent", "step"), [(0.74, 0), (0.75, 75), (0.89, 75), (0.3 * 3, 90), (0.99, 90), (1, 100)])
def test_the_steps_of_a_budget(spent, step):
    assert budget.reached(spent, 1) == step and budget.reached(spent, None) == 0
