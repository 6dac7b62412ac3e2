from functools import partial

import numpy as np
import pytest

from theano_backend import epochs
from theano_backend.engines.jax import together


def test_steps_that_are_alike_are_served_together_and_each_gets_its_own_answer():
    calls, answers = [], {}

    def serve(requests):
        calls.append(requests)
        return [-request for request in requests]

    def job(number, steps):
        answers[number] = [together.ask(serve, number == 3, 10 * number + n) for n in range(steps)]

    together.run([partial(job, number, steps) for number, steps in enumerate([2, 0, 3, 1])])
    assert answers == {0: [0, -1], 1: [], 2: [-20, -21, -22], 3: [-30]}
    assert sorted(calls) == [[0, 20], [1, 21], [22], [30]]
    assert together.ask(serve, None, 7) == -7  # Outside a group, a request is served alone.


@pytest.mark.parametrize("failing", ["job", "serve"])
def test_one_failure_stops_every_run_and_is_raised(failing):
    def serve(requests):
        return [1 / (failing != "serve" or request < 3) for request in requests]

    def job(number):
        for step in range(10**9):
            together.ask(serve, None, step)
            if (failing, number, step) == ("job", 2, 3):
                raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        together.run([partial(job, number) for number in range(4)])


def test_averaging_starts_from_the_first_epoch_and_settles_at_its_share():
    old, new = {"w": np.array([10.0])}, {"w": np.array([0.0])}
    shares = [epochs.averaged(old, new, epoch, 0.7)["w"][0] / 10 for epoch in (1, 2, 5, 50)]
    assert shares == pytest.approx([0, 0.2, 0.5, 0.7])
    assert epochs.averaged(old, new, 50, 0) is new
