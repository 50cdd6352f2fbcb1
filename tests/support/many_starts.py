"""Local search from many starts, over the weights of all the worlds. It shares no method with the prover."""

import numpy as np
from scipy.linalg import qr
from scipy.optimize import least_squares, minimize

from plg.semantics.language.affine import stated_interval
from plg.semantics.language.formulas import TRUE
from plg.semantics.language.independence import mutuals
from plg.semantics.language.statements import mentioned
from plg.semantics.language.worlds import truth_values


class ManyStarts:
    """The claims are intervals and independences, and every world must be possible."""

    def __init__(self, claims, term, starts=6):
        self.scope = tuple(dict.fromkeys(v for each in (*claims, term) for v in mentioned(each)))
        sure, rows = (TRUE, TRUE), []
        for claim in claims:
            if stated := stated_interval(claim):
                own, low, high = (stated.term.event, stated.term.condition), *map(float, stated[1:3])
                rows += [(own, sure, 1, low, low == high)] + [(own, sure, -1, -high, False)] * (low < high)
            for x, _, z, within, _ in (triple for each in mutuals(claim) for triple in each.triples()):
                rows.append(((x, within), (x, z), 1, 1, True))
        self._hold(rows, [(term.event, term.condition)], starts)

    def _hold(self, rows, asked, starts):
        """Each row says that one term is at least, or just, a multiple of another."""
        self._starts = starts
        lefts, rights, *columns = zip(*rows, strict=True)
        self._signs, self._times, self._equal = map(np.array, columns)
        self._masks = {key: self._masks_of(terms) for key, terms in enumerate((lefts, rights, asked))}

    def _masks_of(self, terms):
        return np.array([[list(truth_values(f, self.scope)) for f in term] for term in terms], dtype=float)

    def _ratios(self, key, logs):
        events, weights = self._masks[key][:, 0], self._masks[key][:, 1] * np.exp(logs)
        weights /= weights.sum(axis=1, keepdims=True)
        values = (weights * events).sum(axis=1)
        return values, weights * (events - values[:, None])

    def term(self, logs):
        return tuple(part[0] for part in self._ratios(2, logs))

    def _rooms(self, logs):
        (left, up), (right, down) = self._ratios(0, logs), self._ratios(1, logs)
        return self._signs * left - self._times * right, self._signs[:, None] * up - self._times[
            :, None
        ] * down

    def _misses(self, logs):
        rooms, slopes = self._rooms(logs)
        counts = self._equal | (rooms < 0)
        return rooms * counts, slopes * counts[:, None]

    def models(self):
        random = np.random.default_rng(0)
        for _ in range(self._starts):
            logs = least_squares(
                lambda x: self._misses(x)[0],
                random.normal(size=self._masks[2].shape[2]),
                lambda x: self._misses(x)[1],
                bounds=(-9, 9),
                gtol=1e-15,
                max_nfev=200,
            ).x
            if abs(self._misses(logs)[0]).max() < 1e-7:
                yield logs

    def least(self, objective):
        found = []
        for start in self.models():
            # SLSQP needs equations that do not repeat each other.
            equations = np.flatnonzero(self._equal)
            _, triangle, order = qr(self._rooms(start)[1][equations].T, pivoting=True)
            kept = equations[order[: (abs(triangle.diagonal()) > 1e-6).sum()]]
            constraints = [
                {
                    "type": kind,
                    "fun": lambda x, r=r: self._rooms(x)[0][r],
                    "jac": lambda x, r=r: self._rooms(x)[1][r],
                }
                for kind, r in (("eq", kept), ("ineq", ~self._equal))
            ]
            options = {"ftol": 1e-12, "maxiter": 300}
            bounds = [(-9, 9)] * len(start)
            end = minimize(
                objective, start, jac=True, bounds=bounds, constraints=constraints, options=options
            )
            found += [end] if abs(self._misses(end.x)[0]).max() < 1e-7 else []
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
