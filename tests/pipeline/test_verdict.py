import pytest

from drp._pipeline.fan_out import Round
from drp._pipeline.integration import decide
from drp._records import Gap


def gaps(letters):
    names = {"C": "COMPLETE", "P": "PARTIAL", "U": "UNCOVERED"}
    return [Gap(sub_query=f"q{n}", coverage=names[letter]) for n, letter in enumerate(letters)]


@pytest.mark.parametrize(
    ("before", "after", "round_", "is_follow_up", "verdict"),
    [
        ("CU", "CC", Round(), True, "CONVERGED"),
        ("CU", "CU", Round(), False, "ITERATE"),
        ("CU", "CP", Round(new_findings=1), True, "ITERATE"),
        ("CP", "CP", Round(new_findings=3), True, "CONVERGED_WITH_GAPS"),
        ("UU", "UU", Round(), True, "CONVERGED_WITH_GAPS"),
        ("UU", "UU", Round(failing={"q0"}), True, "CONVERGED_WITH_GAPS"),
        ("CU", "CU", Round(failing={"q1"}), True, "BLOCKED"),
    ],
)
def test_the_verdict_table(before, after, round_, is_follow_up, verdict):
    assert decide(gaps(before), gaps(after), round_, is_follow_up) == verdict
