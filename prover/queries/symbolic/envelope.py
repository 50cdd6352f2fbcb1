"""An envelope has the few terms whose greatest is the lower bound, or whose least is the upper.

Elimination leaves many candidates. One is dropped, or its guard is widened, only on proof that the
bound stays the same throughout the region.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from plg.prover.queries.symbolic.elimination import Row
from plg.prover.queries.symbolic.regions import SignRegion, irredundant
from plg.prover.queries.symbolic.signs import ANY, NULL, SIGNS, Clause, Guard, Polynomial, length, times


class Piece(NamedTuple):
    """Where the guard holds, the denominator is not 0 and the quotient is a bound."""

    numerator: Polynomial
    denominator: Polynomial
    guard: Guard


class Envelope:
    """`side` is the sign of the query's value less a bound: positive for the lower bound."""

    def __init__(self, region: SignRegion, side: int) -> None:
        self._region, self._ring, self._side = region, region.ring, side
        self._said: dict[str, list[Clause] | None] = {}

    def pieces(self, rows: Iterable[Row]) -> list[Piece]:
        kept = irredundant(sorted(self._candidates(rows), key=self._cost), self.follows)
        return irredundant(
            sorted([self._widest(piece, kept) for piece in kept], key=self._cost), self.follows
        )

    def follows(self, piece: Piece, others: Sequence[Piece]) -> bool:
        """Say whether the piece is proved to be defined under its guard, and no better than the others."""
        clauses = self._clauses(piece)
        known = [clause for other in others for clause in self._clauses(other) or ()]
        return clauses is not None and all(self._region.implies(clause, known) for clause in clauses)

    def _candidates(self, rows: Iterable[Row]) -> list[Piece]:
        found = {}
        for row in rows:
            parts = self._ring.split(row.entries[-1], len(self._ring.variables) - 1)
            if len(parts) == 2:
                common = parts[0].gcd(parts[1])
                common *= (parts[1] / common).leading_coefficient()
                for guard, sign in self._region.cases(parts[1], row.guard):
                    if sign == self._side or (row.signs == NULL and sign != NULL):
                        piece = Piece(-parts[0] / common, parts[1] / common, guard)
                        found[str(piece)] = piece
        return list(found.values())

    def _cost(self, piece: Piece) -> tuple[int, int]:
        special = sum([signs == NULL for _, signs in piece.guard])
        return special, length(piece.numerator) + length(piece.denominator) + self._ring.length(piece.guard)

    def _clauses(self, piece: Piece) -> list[Clause] | None:
        """Return what the piece says of the query's value, or None if it may divide by 0."""
        key = str(piece)
        if key not in self._said:
            margin = piece.denominator * self._ring.variables[-1] - piece.numerator
            cases = self._region.cases(piece.denominator, piece.guard)
            self._said[key] = None
            if all(sign != NULL for _, sign in cases):
                self._said[key] = [
                    clause
                    for guard, sign in cases
                    for clause in self._region.requiring(margin, times(self._side | NULL, sign), guard)
                ]
        return self._said[key]

    def _widest(self, piece: Piece, pieces: Sequence[Piece]) -> Piece:
        for number, _ in sorted(piece.guard, key=lambda literal: -self._ring.length([literal])):
            for extra in (ANY, *SIGNS):
                wider = [(n, signs | extra if n == number else signs) for n, signs in piece.guard]
                trial = piece._replace(guard=tuple([literal for literal in wider if literal[1] != ANY]))
                # A sign that cannot occur would only make `p > 0` read `p != 0`.
                if trial.guard != piece.guard and (extra == ANY or self._region.allows(((number, extra),))):
                    piece = trial if self.follows(trial, pieces) else piece
        return piece
