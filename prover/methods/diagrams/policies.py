"""Column generation at one point of the chances, where statements tie the free bits.

A model is a mixture of policies. A pool of them is tilted, and its multipliers price the free bits; the best
new policy is then a shortest path from each class. The pool's matrix has a column for each policy, one for
their total mass, which carries the constants and keeps the matrix sparse, and one for each slack.

Where the query is monotone in a free bit, only one end of that bit's interval can bind. The other is left
out of the search, and met afterwards by setting or clearing the bit, which cannot harm the value.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from plg.prover.budget import SECOND, Budget
from plg.prover.core.enclosure import closes
from plg.prover.core.equations import in_doubles
from plg.prover.core.matrix import Exacts, Floats, Mask, Matrix, scattered
from plg.prover.core.support import Unsettled, find_support
from plg.prover.methods.diagrams import tuning
from plg.prover.methods.diagrams.passes import Passes, Point, Policy
from plg.prover.methods.diagrams.ratios import Mixed, Reached, WholeRatio
from plg.prover.methods.tilting.least import least_on_support
from plg.prover.methods.tilting.tilting import ScaledTilt, Stage
from plg.prover.methods.tilting.tuning import ENDLESS
from plg.semantics.errors import TooWide
from plg.semantics.language.formulas import Atom
from plg.semantics.language.statements import Relation
from plg.semantics.limits import search_gap

type Multipliers = dict[int, Fraction]  # by the position of a row in the program


class _Row(NamedTuple):
    position: int  # in the program, or -1 for the row that keeps the denominator positive
    weights: Exacts
    scale: int
    relation: Relation


class Finding(NamedTuple):
    """Without a model, the multipliers show that there is none at this point."""

    multipliers: Multipliers | None
    reached: Reached | None


class PolicyPool:
    def __init__(
        self, passes: Passes, ratio: WholeRatio, point: Point, rising: Mapping[Atom, bool], budget: Budget
    ) -> None:
        """`rising` says whether the ratio rises with each free bit in which it is monotone."""
        self._passes, self._ratio, self._point, self._budget = passes, ratio, point, budget
        self._rising, self._rows = rising, list(_rows(passes, ratio, rising))
        if len(self._rows) > tuning.POLICY_ROWS:
            raise TooWide
        marginals = passes.program.theory.marginals
        self._masses, self._total = passes.masses(point, budget)
        self._shares = (self._masses / self._total).astype(float)
        self._loose = [n for n, row in enumerate(self._rows) if row.relation is not Relation.EQUAL]
        self._policies: list[Policy] = []
        self._known: set[bytes] = set()
        self._columns: list[Exacts] = []  # the mass that each policy gives to each free bit
        # Many paths cost the same. Of those, the best leaves most room in the rows, or is the likeliest.
        means = np.array(
            [float(sum(each[:2]) / 2) if each else 0.5 for each in map(marginals.get, passes.free)]
        )
        leanings = [1 - 2 * rising[bit] if bit in rising and bit in marginals else 0 for bit in passes.free]
        self._means, self._thrift = means, np.where(leanings, leanings, np.sign(0.5 - means))
        self._random = np.random.default_rng(0)
        self._size = 2 * len(self._rows) + 50

    def _add(self, policies: Mask) -> bool:
        """Add the policies that are new, and return whether there were any."""
        self._budget.check(100 + policies.size / 8)
        count = len(self._columns)
        masses = self._masses.astype(np.int64) if self._total < 1 << 62 else self._masses
        for policy in policies:
            if (key := np.packbits(policy).tobytes()) not in self._known:
                self._known.add(key)
                self._policies.append(policy)
                self._columns.append(masses @ policy)
        return len(self._columns) > count

    def _keep(self, places: list[int]) -> None:
        self._policies, self._columns = (
            [self._policies[n] for n in places],
            [self._columns[n] for n in places],
        )

        self._known = {np.packbits(policy).tobytes() for policy in self._policies}

    def _matrices(self) -> tuple[Matrix, Matrix, Matrix]:
        """Return the cone, whose last row adds up the policies; then the numerator and the denominator."""
        count, columns = len(self._columns), np.array(self._columns).reshape(len(self._columns), -1)
        self._budget.check(500 + 40 * len(self._rows) + columns.size / 10)
        width, slacks = (
            count + 1 + len(self._loose),
            {row: count + 1 + n for n, row in enumerate(self._loose)},
        )

        def entries(weights: Exacts) -> Exacts:
            used = np.flatnonzero(weights[:-1])
            return np.append(
                columns[:, used].astype(object) @ weights[used], np.array([weights[-1] * self._total], object)
            )

        lines = [entries(row.weights) for row in self._rows] + [np.array([1] * count + [-1], object)]
        top, bottom = (_matrix([entries(form)], {}, width) for form in self._ratio)
        cost = replace(top, approximate=(top.exact / bottom.scales[0]).astype(float), scales=bottom.scales)
        return _matrix(lines, slacks, width), cost, bottom

    def first_model(self) -> Multipliers | None:
        """Fill the pool until it holds a model. If there is none, return multipliers that show it."""
        self._add(self._seeds())
        while True:
            cone, count = self._matrices()[0], len(self._columns)
            with np.errstate(all="ignore"):
                support = find_support(cone, self._budget)
            strict = [self._rows[row].relation is Relation.GREATER for row in self._loose]
            if support.alive[count] and support.alive[count + 1 :][strict].all():
                self.inside = self._mixed(support.weights)
                self._interior = support.interior[
                    np.append(support.alive[:count], [True] * (1 + len(strict)))
                ]
                self._keep(np.flatnonzero(support.alive[:count]).tolist())
                return None
            costs = -self._combined(support.multipliers)
            least, policy = self._passes.cheapest(costs, self._budget)
            if self._masses @ least >= 0:
                return self._multipliers(support.multipliers, Fraction(1))
            self._add(
                np.concatenate([policy[None], self._drawn((costs / abs(costs).max()).astype(float))[0]])
            )

    def _seeds(self) -> Mask:
        """Return policies that set the likeliest bits, from none to all, or that set or clear just one."""
        passes, marginals = self._passes, self._passes.program.theory.marginals
        chances = self._means
        single = np.eye(len(chances), dtype=bool)[
            [b in marginals and b not in self._rising for b in passes.free]
        ]
        levels = np.unique(np.append(chances, [0, 1, 2]))
        worlds = np.concatenate([chances >= levels[:, None], single, ~single[: 50 * (len(single) < 50)]])
        read = {variable for feature in passes.program.features for variable in feature.variables}
        tied = [place for place, bit in enumerate(passes.free) if bit in read]
        if 1 << len(tied) <= 2 * len(passes.program.features):  # They may need every joint value.
            joint = np.zeros((1 << len(tied), len(chances)), bool)
            joint[:, tied] = np.arange(len(joint))[:, None] >> np.arange(len(tied)) & 1
            worlds = np.concatenate([worlds, joint])
        worlds = worlds[: max(3, 4 * tuning.POLICY_CELLS // (len(passes.classes) * len(chances) + 1))]
        self._budget.check(20 * len(chances) + worlds.size * len(passes.classes) / 30)
        seeds = passes.nearest(np.repeat(worlds, len(passes.classes), axis=0))
        return seeds.reshape(len(worlds), len(passes.classes), len(chances))

    def _combined(self, multipliers: Exacts | Floats) -> Exacts:
        terms = [m * row.weights for m, row in zip(multipliers, self._rows, strict=False) if m]
        return np.asarray(sum(terms, np.zeros(len(self._passes.free) + 1, object)))

    def _multipliers(self, whole: Exacts, unit: Fraction) -> Multipliers:
        """Return those of the program's rows. An equation there is two inequalities, one after the other."""
        found, ends = {}, 2 * len(self._passes.program.theory.marginals)
        for multiplier, row in zip(whole, self._rows, strict=False):
            value = multiplier * row.scale * unit
            if row.position >= 0 and (value > 0 or (value and row.relation is Relation.EQUAL)):
                is_upper = value < 0 and row.position < ends
                found[row.position + is_upper] = -value if is_upper else value
        return found

    def _drawn(self, costs: Floats) -> tuple[Mask, float]:
        """Return policies whose cost is negative, the best first, and that best cost."""
        passes, budget = self._passes, self._budget
        leaves, policy = passes.cheapest(costs, budget)
        least, found = float(self._shares @ leaves), [policy[None]]
        for heat in tuning.HEATS if least < 0 else ():
            nudges = np.append(self._thrift * self._random.uniform(0.5, 1.5, len(self._thrift)), 0)
            if len(passes.classes) == 1:
                found.append(passes.detours(costs + heat * -least * nudges, budget)[:, None])
            else:
                shaken = costs * (1 + heat * self._random.normal(size=len(costs)))
                found.append(passes.cheapest(shaken, budget)[1][None])
        policies = np.concatenate(found)
        scores = policies @ costs[:-1] @ self._shares + costs[-1]
        best = np.argsort(scores, kind="stable")[: 2 * self._size]
        return policies[best[scores[best] < 0]], least

    def _start(self) -> Floats:
        """Return positive weights for every column, which nearly meet the rows."""
        safe = len(self._interior) - len(self._loose) - 1
        count, total = len(self._columns) - safe, self._interior[safe]
        rest = self._interior[safe:]
        fresh = np.full(count, total / 20 / max(count, safe))
        return np.concatenate([self._interior[:safe], fresh, np.where(rest > 0, rest, total / 1e4)])

    def descend(self, known: Fraction | None) -> Iterator[Finding]:
        """Yield ever better models, with their multipliers. `known` is a bound."""
        budget, safe = self._budget, len(self._columns)
        start, due, gap, floor = (
            budget.spent,
            4.0 * SECOND,
            np.inf,
            -np.inf if known is None else float(known),
        )
        while True:
            cone, cost, condition = self._matrices()
            stage, value, fine = self._roughly(cone, cost, condition, gap, floor)
            sized = stage.multipliers[:-2] * (cost.scales[0] / cone.scales[:-1]).astype(float)
            prices = np.array([Fraction(price) for price in sized.tolist()], object)
            costs = self._ratio.numerator - self._ratio.denominator * stage.multipliers[-1]
            fresh, least = self._drawn((costs - self._combined(sized)).astype(float))
            mass = stage.point[len(self._columns)] * (self._total / condition.scales[0])
            gap = min(gap, max(-least * mass, 0) / 20)
            enough = float(search_gap(Fraction(value))) / 20
            is_settled = value - floor < enough or (-least * mass < enough and fine)
            if is_settled or budget.spent - start > due:
                found, more = self._exactly(known)
                yield found
                if value - floor >= enough:
                    yield Finding(self._multipliers(prices, self._unit), None)
                due = 2 * (budget.spent - start)
                if is_settled and not len(more):
                    return
                fresh = np.concatenate([more, fresh])
            if (count := len(self._columns)) > safe + 3 * self._size:
                # Heavy policies hold the model, and those that nearly pay hold the multipliers.
                ranks = np.argsort(-stage.point[safe:count]), np.argsort(stage.reduced[safe:count])
                best = np.union1d(ranks[0][: self._size // 2], ranks[1][: 2 * self._size]) + safe
                self._keep([*range(safe), *best.tolist()])
                self._size += self._size // 10
            if not self._add(fresh):
                if fine and not gap:
                    yield self._exactly(known)[0]
                    return
                gap = 0

    @property
    def _unit(self) -> Fraction:
        """The program's forms are this share of the ratio's whole ones."""
        denominator = self._passes.program.denominator
        place, bit = next((n, b) for n, b in enumerate((*self._passes.free, None)) if denominator.get(b))
        return denominator[bit] / int(self._ratio.denominator[place])

    def _roughly(
        self, cone: Matrix, cost: Matrix, condition: Matrix, gap: float, floor: float
    ) -> tuple[Stage, float, bool]:
        """Tilt until the gap is this small. Also return the value, and whether the tilt went all the way.

        The multipliers of a tilt that is cut short are central, and point to better policies than exact ones.
        """
        costs, start, stage, is_fine = cost.flat(), self._start(), None, True
        start /= condition.flat() @ start
        with np.errstate(all="ignore"):
            tilt = ScaledTilt(in_doubles(cone.above(condition)))
            for stage in tilt.stages(costs, start, self._budget):
                value = float(costs @ stage.point)
                error = abs(value - stage.multipliers[-1]) + np.maximum(-stage.reduced, 0) @ start
                if min(error, value - floor) < float(search_gap(Fraction(value))) / 50:
                    break
                if error < min(gap, abs(value) / 10):
                    is_fine = False
                    break
        if stage is None:
            raise Unsettled
        return stage, value, is_fine

    def _exactly(self, known: Fraction | None) -> tuple[Finding, Mask]:
        """Return the pool's best model and exact multipliers, and the policies that would do better."""
        passes, budget, (cone, cost, condition) = self._passes, self._budget, self._matrices()
        with np.errstate(all="ignore"):
            support = find_support(cone, budget, self._start())
        floor = -Fraction(ENDLESS) if known is None else known
        best, whole = least_on_support(cone, cost, condition, support, floor, budget)
        reached, none = None, np.zeros((0, len(passes.classes), len(passes.free)), bool)
        if best.weights is not None:
            reached = self.reached(self._mixed(scattered(best.weights, support.alive)))
        if whole is None or not best.dual or (reached and known is not None and closes(known, reached.value)):
            return Finding(None, reached), none
        prices = whole * Fraction(condition.scales[0], best.dual.denominator)
        costs = self._ratio.numerator - self._ratio.denominator * best.bound - self._combined(prices)
        more, least = self._drawn(costs.astype(float))
        is_beaten = least < -1e-12 * float(abs(costs).max())
        return Finding(self._multipliers(prices, self._unit), reached), more if is_beaten else none

    def _mixed(self, weights: Exacts) -> Mixed:
        used = np.flatnonzero(weights[: len(self._policies)]).tolist()
        total = weights[used].sum()
        return tuple([(Fraction(weights[n], total), self._policies[n]) for n in used])

    def reached(self, policies: Mixed) -> Reached:
        """Return a mixture that meets the rows that were left out too, with its value."""
        policies = self._padded(policies)
        self._budget.check(len(policies) * (30 + len(self._masses)))
        top, bottom = (
            sum([share * (self._masses @ self._passes.values(policy, form)) for share, policy in policies])
            for form in self._ratio
        )
        is_strict = any(row.relation is Relation.GREATER for row in self._passes.program.rows)
        inside = self._padded(self.inside) if is_strict else None
        return Reached(Fraction(top, bottom), Fraction(0), self._point, policies, inside)

    def _padded(self, policies: Mixed) -> Mixed:
        passes = self._passes
        shares, worlds = [share for share, _ in policies], np.array([policy for _, policy in policies])
        worlds = np.concatenate([worlds, np.zeros((len(passes.free), *worlds.shape[1:]), bool)])
        for place, bit in enumerate(passes.free):
            if bit not in self._rising or not (marginal := passes.program.theory.marginals.get(bit)):
                continue
            self._budget.check(100 + len(shares) * len(self._masses) / 10)
            value = not self._rising[bit]  # Giving the bit this value cannot raise the ratio.
            held = (worlds[: len(shares), :, place] == value).astype(object) @ self._masses
            lack = (marginal.lower if value else 1 - marginal.upper) * self._total
            lack -= sum([shares[n] * held[n] for n in np.flatnonzero(held)])
            for n in np.flatnonzero(held != self._total).tolist():
                if lack <= 0:
                    break
                room = self._total - held[n]
                if (taken := min(shares[n], lack / room)) < shares[n]:
                    worlds[len(shares)] = worlds[n]
                    shares.append(shares[n] - taken)
                shares[n], worlds[n, :, place], lack = taken, value, lack - taken * room
        mended = passes.nearest(np.concatenate(worlds[: len(shares)]))
        return tuple(zip(shares, mended.reshape(len(shares), *worlds.shape[1:]), strict=True))


def _rows(passes: Passes, ratio: WholeRatio, rising: Mapping[Atom, bool]) -> Iterator[_Row]:
    program = passes.program

    def row(position: int, relation: Relation | None = None) -> _Row:
        form, stated = program.rows[position]
        return _Row(position, *passes.weights(form), relation or stated)

    for number, (bit, marginal) in enumerate(program.theory.marginals.items()):
        if bit not in rising and marginal.lower == marginal.upper:
            yield row(2 * number, Relation.EQUAL)
            continue
        if marginal.lower > 0 and rising.get(bit, True):
            yield row(2 * number)
        if marginal.upper < 1 and not rising.get(bit, False):
            yield row(2 * number + 1)
    yield from map(row, range(2 * len(program.theory.marginals), len(program.rows)))
    if not ratio.is_plain:
        yield _Row(-1, ratio.denominator, 1, Relation.GREATER)


def _matrix(lines: list[Exacts], slacks: Mapping[int, int], width: int) -> Matrix:
    """Each line is scaled by its largest entry, and may have a slack in the column given for it."""
    rows, columns, entries, scales = [], [], [], []
    for number, line in enumerate(lines):
        used = np.flatnonzero(line)
        scales.append(scale := max(map(abs, line[used]), default=1))
        extra = [slacks[number]] if number in slacks else []
        columns += [*used.tolist(), *extra]
        entries += [*line[used], *[-scale] * len(extra)]
        rows += [number] * (len(used) + len(extra))
    at, exact, sizes = np.array(rows, np.intp), np.array(entries, object), np.array(scales, object)
    is_slack = np.arange(width) >= len(lines[0])
    approximate = (exact / sizes[at]).astype(float)
    return Matrix(
        at, np.array(columns, np.intp), exact, approximate, sizes, np.zeros(width, np.intp), is_slack
    )
