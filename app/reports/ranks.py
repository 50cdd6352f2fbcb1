"""This module reports the ranks of a theory's rules, and the most normal worlds of formulas."""

from collections.abc import Iterator
from dataclasses import dataclass

from plg.reports.plain import counted, printable
from plg.reports.records import Record
from plg.reports.worlds import ORDERS, rule_text, world_record, world_text
from plg.semantics.evidence.rankings import NormalWorlds, Ranks, RuleRank

_CORE = {True: "minimal-core", False: "not minimal-core", None: "not known to be minimal-core"}


def _kappa_text(rule: RuleRank) -> str:
    if rule.kappa is None:
        return "?"
    low, high = rule.kappa
    return f"{'~' if rule.numerical else ''}{low}" if low == high else f"{low} to {high}"


def _normal_lines(normal: NormalWorlds) -> Iterator[str]:
    yield f"most normal worlds of {normal.formula}, in {ORDERS[normal.order]}:"
    yield from (f"  {world_text(world)}" for world in normal.worlds)
    if any(world.rank is None for world in normal.worlds):
        yield "  this is the best at the upper bounds of κ, which are not settled"
    elif not normal.complete:
        yield "  and more"
    elif not normal.worlds:
        yield "  none, as it is impossible"


def _rule_lines(ranks: Ranks) -> Iterator[str]:
    size = f"{counted(len(ranks.rules), 'rule')} in {counted(len(ranks.partition), 'layer')}"
    yield f"{size}, {_CORE[ranks.minimal_core]}"
    rows = [("Z", "κ", "rule")]
    for rule in sorted(ranks.rules, key=lambda rule: rule.z):
        rows.append(
            (str(rule.z), _kappa_text(rule), rule_text(rule.statement) + "  (passive)" * rule.passive)
        )
    widths = [max(len(row[column]) for row in rows) for column in (0, 1)]
    yield from (f"  {z:>{widths[0]}}  {kappa:>{widths[1]}}  {text}" for z, kappa, text in rows)
    if any(rule.numerical for rule in ranks.rules):
        yield "~ marks a value that was fitted to the model at small ε"


@dataclass(frozen=True, repr=False)
class RankReport(Ranks):
    """This shows the tolerance partition, each rule's Z rank and κ, and the most normal worlds asked for."""

    def as_dict(self) -> Record:
        """Return what `--json` prints for it."""
        rules = [
            {
                "rule": str(rule.statement.claim),
                "label": rule.statement.label,
                "z": rule.z,
                "kappa": rule.kappa and [str(end) for end in rule.kappa],
                "passive": rule.passive,
                "numerical": rule.numerical,
            }
            for rule in self.rules
        ]
        normal = [
            {
                "formula": str(found.formula),
                "order": found.order,
                "worlds": list(map(world_record, found.worlds)),
                "complete": found.complete,
            }
            for found in self.normal
        ]
        return {
            "partition": [list(map(rule_text, layer)) for layer in self.partition],
            "rules": rules,
            "minimal_core": self.minimal_core,
            "normal": normal,
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        lines = (
            list(_rule_lines(self)) if self.rules else ["no rules" if self.minimal_core else "not settled"]
        )
        for normal in self.normal:
            lines += "", *_normal_lines(normal)
        return printable("\n".join([*lines, *(f"note: {note}" for note in self.notes)]))
