from experiments.benchmarks.gpu import parity


def test_the_stored_values_are_still_theanos():
    gaps = {case: gap for case, _, gap in parity.differences()}
    assert {"bgru-attention", "blstm", "cwblstm", "senna", "lstm-wll", "tuned"} < gaps.keys()
    assert max(gaps.values()) < parity.TOLERANCE / 5
