"""This module sorts linear constraints by what they ask of a world, and weighs their shared formulas."""

from collections.abc import Sequence

import numpy as np

from plg.prover.core.matrix import Floats
from plg.semantics.encoding.linear import Constraint, Feature, indicator
from plg.semantics.language.formulas import TRUE, Formula
from plg.semantics.language.statements import Relation


class Features:
    """The features are the rows', then the constant 1, then the asked ones."""

    def __init__(self, constraints: Sequence[Constraint], asked: Sequence[Feature]) -> None:
        self.facts: list[Constraint] = []
        self.rows: list[Constraint] = []
        self.needed: list[Formula] = [TRUE]  # each must be possible
        for constraint in constraints:
            (formula, weight), *others = constraint.feature.terms or [(TRUE, 0)]
            if not others and weight > 0 and constraint.strict:
                self.needed.append(formula)
            elif constraint.banned:
                self.facts.append(constraint)
            else:
                self.rows.append(constraint)
        self.loose = [place for place, row in enumerate(self.rows) if row.relation is not Relation.EQUAL]
        self.banned = [fact.banned for fact in self.facts if fact.banned]
        self.features = [*(row.feature for row in self.rows), indicator(TRUE), *asked]
        numbers: dict[Formula, int] = {}
        # For each term: its feature, its formula, and its weight times the feature's scale.
        self.terms = [
            (place, numbers.setdefault(formula, len(numbers)), int(weight * feature.scale))
            for place, feature in enumerate(self.features)
            for formula, weight in feature.terms
        ]
        self.formulas = list(numbers)
        self.scales = np.array([feature.scale for feature in self.features], object)
        places, formulas, wholes = zip(*self.terms, strict=True)
        self.term_features, self.term_formulas = np.array(places), np.array(formulas)
        self.term_weights = (np.array(wholes, object) / self.scales[self.term_features]).astype(float)

    def gains(self, multipliers: Floats) -> Floats:
        """Return what each formula adds to the score of a world in which it holds."""
        return np.bincount(self.term_formulas, multipliers[self.term_features] * self.term_weights).astype(
            float
        )

    def means(self, probabilities: Floats) -> tuple[Floats, Floats]:
        """Return each row's expectation, and the size of the terms that make it up."""
        terms, count = self.term_weights * probabilities[self.term_formulas], len(self.rows)
        mean, size = (
            np.bincount(self.term_features, each)[:count].astype(float) for each in (terms, abs(terms))
        )
        return mean, size
