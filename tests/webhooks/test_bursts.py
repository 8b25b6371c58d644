import pytest

from webhooks.bursts import Bursts


@pytest.mark.parametrize(
    ("per_second", "seconds", "quiet_for", "expected"),
    [(5, 30, 0, False), (50, 30, 0, True), (50, 30, 1, False), (50, 150, 0, False)],
    ids=["a trickle", "a burst", "after a burst", "a lasting flood"],
)
def test_handling_waits_only_for_a_passing_burst(per_second, seconds, quiet_for, expected):
    bursts = Bursts()
    for at in range(per_second * seconds):
        bursts.note_arrival(at / per_second)
    assert bursts.is_on(seconds + quiet_for) == expected
