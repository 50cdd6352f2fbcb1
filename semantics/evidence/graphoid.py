"""This module holds derivations of an independence by the semi-graphoid rules."""

from dataclasses import dataclass

from plg.semantics.evidence.answers import Evidence
from plg.semantics.language.formulas import TRUE, Formula, Variable
from plg.semantics.language.statements import Independence, Network, SetIndependence, Statement

type Item = Variable | Formula
type Items = tuple[Item, ...]


@dataclass(frozen=True)
class Separation:
    """The groups are mutually independent, given the condition and each value of `given`."""

    groups: tuple[Items, ...]
    given: Items = ()
    condition: Formula = TRUE


@dataclass(frozen=True)
class SeparationStep:
    rule: str  # stated, d-separation, graph, trivial, weakening, contraction or cases
    conclusion: Separation
    premises: tuple[int, ...] = ()  # earlier steps, counted from 0
    sources: tuple[Statement, ...] = ()
    graph: Network | None = None  # for `graph`: one whose Markov condition the sources state


@dataclass(frozen=True)
class IndependenceProof(Evidence):
    extension = "graphoid"
    claim: Independence | SetIndependence
    steps: tuple[SeparationStep, ...]
    conclusions: tuple[int, ...]  # the step for each of the claim's `halves`
