"""The rule for each kind of claim: from an estimate to a verdict. docs/claims.md states them."""

from scipy import special

from experiments.analysis.claims import Claim
from experiments.analysis.statistics import METRICS, Estimate

CONFIRMED = "confirmed"
SMALLER = "smaller"
NEGLIGIBLE = "negligible"
CONTRADICTED = "contradicted"
COMPATIBLE = "compatible"
INCOMPATIBLE = "incompatible"
INCONCLUSIVE = "inconclusive"
NOT_CHECKABLE = "not checkable"
MEANINGS = {
    CONFIRMED: "the runs show what the paper says",
    SMALLER: "the paper has the direction right, but single runs would rarely show so large a gap",
    NEGLIGIBLE: "whatever difference there is, it is too small to matter",
    CONTRADICTED: "the runs show the opposite",
    COMPATIBLE: "a single run could well give the paper's score",
    INCOMPATIBLE: "a single run would rarely give the paper's score",
    INCONCLUSIVE: "the runs cannot tell, which does not mean that the claim is false",
    NOT_CHECKABLE: "something that the check needs is missing",
}
_NEGLIGIBLE_MARGIN = 1  # In points, or in percent for a relative claim.
_POWER = 0.8


def margin(claim: Claim) -> float:
    """The size under which a difference does not matter. Only scores have a default."""
    if claim.margin is not None:
        return claim.margin
    return _NEGLIGIBLE_MARGIN if claim.metric in METRICS else 0


def direction(claim: Claim) -> int:
    """1 if the paper says that a is higher, and -1 if lower."""
    return -1 if claim.kind == "difference" and (claim.figure or 0) < 0 else 1


def _tests(claim: Claim, estimate: Estimate) -> dict[str, float]:
    """Each verdict's p-value, in order of precedence. Doubling makes them agree with intervals."""
    m = margin(claim)
    inside = max(estimate.p_above(-m), estimate.p_below(m))
    if claim.kind == "same":
        outside = min(estimate.p_above(m), estimate.p_below(-m))
        one_sided = {CONFIRMED: inside, CONTRADICTED: outside}
    elif claim.kind == "no-better":
        one_sided = {CONFIRMED: estimate.p_below(m), CONTRADICTED: estimate.p_above(m)}
    else:
        above, below = estimate.p_above(0), estimate.p_below(0)
        holds, fails = (above, below) if direction(claim) > 0 else (below, above)
        one_sided = {CONFIRMED: holds, CONTRADICTED: fails, NEGLIGIBLE: inside}
    return {verdict: min(1, 2 * p) for verdict, p in one_sided.items()}


def p_value(claim: Claim, estimate: Estimate) -> float:
    """The least level at which a comparison would be settled."""
    return min(_tests(claim, estimate).values())


def compare(claim: Claim, estimate: Estimate, one_run: Estimate, level: float) -> str:
    """The verdict on a comparison. `one_run` is where a single run of each system would lie."""
    passed = (verdict for verdict, p in _tests(claim, estimate).items() if p < level)
    verdict = next(passed, INCONCLUSIVE)
    if verdict == CONFIRMED and claim.kind == "difference" and claim.figure:
        furthest = max(direction(claim) * bound for bound in one_run.interval)
        return SMALLER if abs(claim.figure) > furthest else CONFIRMED
    return verdict


def score(claim: Claim, one_run: Estimate) -> str:
    low, high = one_run.interval
    return COMPATIBLE if low <= (claim.figure or 0) <= high else INCOMPATIBLE


def describe(claim: Claim, value: float) -> str:
    return CONFIRMED if abs(value - (claim.figure or 0)) <= margin(claim) else CONTRADICTED


def variance_that_settles(claim: Claim, value: float, level: float) -> float:
    """If `value` is the truth, an estimate with this variance settles the claim 4 times in 5."""
    m = margin(claim)
    if claim.kind == "same":
        distance = abs(abs(value) - m)
    elif claim.kind == "no-better":
        distance = abs(value - m)
    else:
        distance = max(abs(value), m - abs(value))
    return float(distance / (special.ndtri(1 - level / 2) + special.ndtri(_POWER))) ** 2
