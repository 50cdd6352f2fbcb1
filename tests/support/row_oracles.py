"""Many-start search over the rows of a small interval network, by sums over all its worlds.

It shares no method with the prover. What it finds are models, so a sound bound encloses them, and a tight
one is met by the best of them.
"""

import numpy as np
from random_theories import ask
from scipy.linalg import qr
from scipy.optimize import least_squares, minimize

from plg.grammar import parse
from plg.semantics.language.affine import stated_interval
from plg.semantics.language.expressions import Probability, evaluate
from plg.semantics.language.worlds import truth_values


class RowOracle:
    """Each claim gives an interval to one entry of a table. The value left in each row takes the rest."""

    def __init__(self, claims, starts=6):
        self._stated, self._starts = [stated_interval(claim) for claim in claims], starts
        self._scope = tuple(dict.fromkeys(v for each in self._stated for v in each.term.event.variables))
        self._low, self._high = (np.array([float(each[end]) for each in self._stated]) for end in (1, 2))
        self._masks, self._rows = {}, {}
        for place, each in enumerate(self._stated):
            self._rows.setdefault((each.term.event.variables, each.term.condition), []).append(place)

    def _mask(self, formula):
        if formula not in self._masks:
            self._masks[formula] = np.array(list(truth_values(formula, self._scope)), dtype=bool)
        return self._masks[formula]

    def values(self, expressions, shares):
        entries, weights = self._low + shares * (self._high - self._low), 1.0
        for (_, condition), places in self._rows.items():
            factor = 1 - entries[places].sum()
            for place in places:
                factor = np.where(self._mask(self._stated[place].term.event), entries[place], factor)
            weights = weights * np.where(self._mask(condition), factor, 1)

        def of(leaf):
            if not isinstance(leaf, Probability):
                return float(leaf.value)
            given = weights * self._mask(leaf.condition)
            return given @ self._mask(leaf.event) / given.sum()

        return np.array([evaluate(each, of) for each in expressions])

    def range(self, expression, equal=()):
        """Return the least and greatest values found where each pair of terms is equal, or None."""
        random, found = np.random.default_rng(0), []
        anywhere = random.random(len(self._low))
        equal = [pair for pair in equal if np.ptp(self.values(pair, anywhere)) > 1e-13]  # Some always hold.
        terms = [term for pair in equal for term in pair]

        def misses(shares):
            values = self.values(terms, shares)
            return 10 * (values[::2] - values[1::2])

        for sign in (1, -1) * self._starts:
            shares, kept = random.beta(0.3, 0.3, len(self._low)).clip(0.01, 0.99), []
            if equal:  # SLSQP needs equations that are independent where they hold.
                fit = least_squares(misses, shares, bounds=(0, 1), gtol=1e-14, max_nfev=50)
                _, triangle, order = qr(fit.jac.T, pivoting=True)
                shares, kept = fit.x, order[: (abs(triangle.diagonal()) > 1e-6).sum()]
            shares = minimize(
                lambda shares, sign=sign: 10 * sign * self.values([expression], shares)[0],
                shares,
                method="SLSQP",
                bounds=[(0, 1)] * len(self._low),
                constraints=[{"type": "eq", "fun": lambda x, kept=kept: misses(x)[kept]}] * bool(len(kept)),
                options={"ftol": 1e-10, "maxiter": 100},
            ).x
            if abs(misses(shares)).max(initial=0) < 1e-8:
                found.append(self.values([expression], shares)[0])
        return (min(found), max(found)) if found else None


def assert_extensions_agree(text, query, seconds=30, starts=3):
    """Check an MCI answer on a default network, or on evidence, whose declared defaults all hold."""
    answer, theory = ask(text, query, "mci", seconds), parse(text)
    assert answer.status == "tight"
    oracle = RowOracle([s.claim for s in theory.statements if stated_interval(s.claim)], starts)

    def equations(defaults):
        claims = [each.claim for each in defaults if each.reference_class is not None]
        return [(Probability(*c.events), Probability(c.events[0], c.condition)) for c in claims]

    for extension in answer.extensions:
        equal, ends = equations(extension.adopted), (float(extension.lower), float(extension.upper))
        least, greatest = oracle.range(answer.query.target, equal)
        assert np.allclose((least, greatest), ends, atol=1e-6, rtol=0), (least, greatest, ends)
        for pair in equations(each for each in extension.blocked if "passed over" not in each.reason):
            assert not oracle.range(answer.query.target, [*equal, pair])
    return answer
