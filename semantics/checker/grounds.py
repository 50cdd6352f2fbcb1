"""The statements that a proof may rest on, and that its models must meet, worked out from the theory."""

from collections.abc import Iterable, Sequence

from plg.semantics.affine import ONE, ZERO
from plg.semantics.checker.frames import Framed, require
from plg.semantics.checker.networks import NetworkChecker
from plg.semantics.dossier import Applicability, as_fact
from plg.semantics.formulas import TRUE, Formula, RandomVariable, variables_of
from plg.semantics.hard import hard_statements
from plg.semantics.linear import Feature, Ratio, conditions
from plg.semantics.proofs import Certificate, Frame
from plg.semantics.statements import Statement, mentioned
from plg.semantics.theory import Theory


class Grounds:
    """Statements in parts that share no atom. Models of all the parts combine into a model of the whole.

    `doubtful` ones may have been dropped. No proof may use them, and every model must meet them.
    """

    def __init__(self, statements: Sequence[Statement], doubtful: Iterable[Statement] = ()) -> None:
        statements = list(dict.fromkeys(statements))
        self.sure = frozenset(statements).difference(doubtful)
        self.parts: list[list[Statement]] = []
        self._part_of: dict[RandomVariable, int] = {}
        self._frames: dict[int, Framed] = {}
        self._checkers: dict[frozenset[int], NetworkChecker] = {}
        scopes = [mentioned(statement.claim) for statement in statements]
        users: dict[RandomVariable, list[int]] = {}
        for position, scope in enumerate(scopes):
            for variable in scope:
                users.setdefault(variable, []).append(position)
        seen: set[int] = set()
        for start in range(len(statements)):
            members = [] if start in seen else [start]
            seen.add(start)
            for position in members:
                for variable in scopes[position]:
                    self._part_of.setdefault(variable, len(self.parts))
                    members += [other for other in users.get(variable, ()) if other not in seen]
                    seen.update(users.pop(variable, ()))
            if members:
                self.parts.append([statements[position] for position in sorted(members)])
        self._homes = {statement: number for number, part in enumerate(self.parts) for statement in part}

    def touching(self, variables: Iterable[RandomVariable]) -> set[int]:
        return {self._part_of[variable] for variable in variables if variable in self._part_of}

    def within(self, statements: Iterable[Statement]) -> set[int]:
        """The parts that lie wholly among these statements."""
        present = set(statements)
        met = {self._homes[statement] for statement in present}
        return {number for number in met if present.issuperset(self.parts[number])}

    def require_in_force(self, statements: Iterable[Statement]) -> None:
        require(self.sure.issuperset(statements), "it uses a statement that is not in force")

    def network_checker(self, parts: frozenset[int]) -> NetworkChecker:
        if parts not in self._checkers:
            self._checkers[parts] = NetworkChecker([s for part in sorted(parts) for s in self.parts[part]])
        return self._checkers[parts]

    def framed(self, frame: Frame) -> Framed:
        if id(frame) not in self._frames:
            self.require_in_force(frame.statements)
            self._frames[id(frame)] = Framed(frame)
        return self._frames[id(frame)]


def needed_conditions(statement: Statement) -> list[Formula]:
    """The statement is dropped if the certain statements rule out one of these."""
    return conditions(statement.claim) if statement.generated else []


def grounds_of(theory: Theory, evidence: Applicability | None) -> Grounds:
    hard = hard_statements(theory)
    if evidence is None:
        return Grounds(hard, filter(needed_conditions, hard))
    asked = list(dict.fromkeys(condition for statement in hard for condition in needed_conditions(statement)))
    facts = Grounds([fact for fact in map(as_fact, hard) if fact])
    framed, ruled_out = facts.framed(evidence.frame), set(asked)
    if evidence.witness:
        # Facts in other parts can rule out a condition only by having no model, and then nor has the theory.
        whole = facts.touching(variables_of(asked)) <= facts.within(evidence.frame.statements)
        require(whole, "the model of the certain statements leaves some out")
        measure = framed.model(evidence.witness)
        ruled_out = {condition for condition in asked if not measure(condition)}
    none_holds = Ratio(Feature.of([(condition, -ONE) for condition in asked if condition in ruled_out]), TRUE)
    framed.check_bound(none_holds, Certificate(evidence.exclusion, (), ZERO))
    kept = [s if ruled_out.isdisjoint(needed_conditions(s)) else as_fact(s) for s in hard]
    return Grounds([statement for statement in kept if statement])
