"""The linear-chain CRF's likelihood. For a sentence's tags t,

    score(t) = sum_j z_j[t_j] + sum_j T[t_(j-1), t_j]
    log P(t) = score(t) - log Z,    where Z = sum over all paths t' of exp(score(t')).

The sentences lie in lanes: `starts`, (steps, lanes), is 1 where one begins, and `filled` at every
token. z is (slots, K), for K tags. Each function sums over the batch's sentences.
"""

from theano_backend.core import T, Variable, theano
from theano_backend.recurrence import scan

_constant = theano.gradient.disconnected_grad


def log_likelihood(
    z: Variable, transitions: Variable, tags: Variable, starts: Variable, filled: Variable
) -> Variable:
    """log P(tags). tags: (slots, K), one-hot, and all 0 at padding."""
    score = path_score(z, transitions, tags, starts)
    log_Z = log_partition(z, transitions, starts, filled)
    return score - log_Z


def path_score(z: Variable, transitions: Variable, tags: Variable, starts: Variable) -> Variable:
    """score(tags). A token's predecessor lies a row of lanes before it."""
    lanes = starts.shape[1]
    previous = tags[: tags.shape[0] - lanes]
    current = (tags * (1 - starts.reshape((-1, 1))))[lanes:]  # A first token follows nothing.
    moves = T.dot(previous.T, current)  # (K, K): how often each tag follows each other.
    return (z * tags).sum() + (transitions * moves).sum()


def log_partition(
    z: Variable, transitions: Variable, starts: Variable, filled: Variable
) -> Variable:
    """log Z, by the forward algorithm. In its plain form, for a sentence of n tokens,

        alpha_1 = exp(z_1)
        alpha_j = (alpha_(j-1) exp(T)) * exp(z_j)
        Z = sum(alpha_n).

    Here alpha is scaled to sum to 1 before each step, so log Z is the sum of the scales' logs.
    The largest z_j and T are taken out before exp, and put back after log. A step is then one small
    product. `test_the_crf_matches_enumeration_even_for_extreme_scores` checks it.
    """
    largest_z = _constant(z.max(axis=1, keepdims=True))
    largest_transition = _constant(transitions.max())
    exp_z = T.exp(z - largest_z).reshape((starts.shape[0], starts.shape[1], z.shape[1]))
    exp_transitions = T.exp(transitions - largest_transition)

    def step(is_first: Variable, exp_z_j: Variable, alpha: Variable) -> Variable:
        scaled = alpha / alpha.sum(axis=1, keepdims=True, acc_dtype=alpha.dtype)
        return T.switch(is_first, 1, T.dot(scaled, exp_transitions)) * exp_z_j

    sequences = [starts.dimshuffle(0, 1, "x"), exp_z]
    [alphas] = scan(step, sequences, [T.ones_like(exp_z[0])], [exp_transitions])
    log_scales = T.log(alphas.sum(axis=2))  # (steps, lanes)
    log_scales += largest_z.reshape(starts.shape)
    log_scales += largest_transition * (1 - starts)
    return (log_scales * filled).sum()
