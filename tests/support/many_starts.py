"""Local search from many starts, over the weights of all the worlds. It shares no method with the prover."""

import numpy as np
from scipy.optimize import minimize

from plg.semantics.language.affine import stated_interval
from plg.semantics.language.independence import mutuals
from plg.semantics.language.statements import mentioned
from plg.semantics.language.worlds import truth_values


class ManyStarts:
    """The claims are intervals and independences, and every world must be possible."""

    def __init__(self, claims, term, starts=6):
        self._scope = tuple(dict.fromkeys(v for each in (*claims, term) for v in mentioned(each)))
        self._starts, self.term = starts, self._ratio(term.event, term.condition)
        self._constraints = []
        for claim in claims:
            if stated := stated_interval(claim):
                value, ends = self._ratio(stated.term.event, stated.term.condition), stated[1:3]
                if ends[0] == ends[1]:
                    self._add("eq", [(1, value)], ends[0])
                else:
                    self._add("ineq", [(1, value)], ends[0])
                    self._add("ineq", [(-1, value)], -ends[1])
        self._equations = [
            (self._ratio(x, within), self._ratio(x, z))
            for claim in claims
            for mutual in mutuals(claim)
            for x, _, z, within, _ in mutual.triples()
        ]
        # SLSQP needs equations that do not repeat each other, so each is a thin band.
        for one, other in self._equations:
            for sign in (1, -1):
                self._add("ineq", [(sign, one), (-sign, other)], -1e-8)

    def _ratio(self, event, condition):
        top, bottom = (np.array(list(truth_values(f, self._scope))) for f in (event & condition, condition))
        self._size = len(top)

        def value(logs):
            weights = np.exp(logs) * bottom
            weights /= weights.sum()
            share = weights @ top
            return share, weights * (top - share)

        return value

    def _add(self, kind, parts, mark):
        def total(logs, place):
            return sum(sign * value(logs)[place] for sign, value in parts)

        self._constraints.append(
            {"type": kind, "fun": lambda x: total(x, 0) - float(mark), "jac": lambda x: total(x, 1)}
        )

    def least(self, objective):
        """Return the best log-weights that were found, or None if no start reached a model."""
        random, found = np.random.default_rng(0), []
        for _ in range(self._starts):
            end = minimize(
                objective,
                random.normal(size=self._size),
                jac=True,
                bounds=[(-9, 9)] * self._size,
                constraints=self._constraints,
                options={"ftol": 1e-12, "maxiter": 150},
            )
            misses = [abs(c["fun"](end.x)) if c["type"] == "eq" else -c["fun"](end.x) for c in self._constraints]
            found += [end] if max(misses) < 1e-7 else []
        return min(found, key=lambda each: each.fun).x if found else None

    def range(self):
        ends = [self.least(lambda x, s=sign: tuple(s * part for part in self.term(x))) for sign in (1, -1)]
        return [self.term(end)[0] for end in ends if end is not None]

    def at_greatest_entropy(self, log_prior=0):
        def divergence(logs):
            weights = np.exp(logs) / np.exp(logs).sum()
            excess = np.log(weights) - log_prior
            return weights @ excess, weights * (excess - weights @ excess)

        return self.term(self.least(divergence))[0]
