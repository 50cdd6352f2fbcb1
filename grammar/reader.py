"""This module builds a theory from a text and the files that it imports, and gathers all their faults."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cache, cached_property
from graphlib import CycleError
from itertools import pairwise
from os.path import isfile, realpath
from pathlib import Path

from plg.grammar import claims, declarations, formats
from plg.grammar.grounding import Grounder
from plg.grammar.names import Declarations, Namespace
from plg.grammar.parser import Syntax, only, statements
from plg.grammar.source import MOST_ERRORS, Source, TooLarge, raise_all, read_text
from plg.grammar.spelling import did_you_mean, listing, quote
from plg.grammar.tokens import LogicalLine
from plg.semantics import limits
from plg.semantics.errors import InputError, Note, Span
from plg.semantics.language.expressions import Number, Parameter
from plg.semantics.language.formulas import Atom
from plg.semantics.language.notation import name_text
from plg.semantics.language.statements import Comparison, Default, Preference, Query, Statement
from plg.semantics.language.tables import Block, statements_of
from plg.semantics.language.theory import Prior, Theory

type Resolver = Callable[[str], Path | None]  # a standard-library name to its file

MOST_IMPORTS = 10_000  # readings of files, in all
_EACH = ("each", "each_target")


class Reader:
    def __init__(
        self,
        base: Theory,
        resolve: Resolver | None,
        values: Mapping[str, Fraction],
        updates: tuple[Path, ...] = (),
    ) -> None:
        """`updates` are the files that this one is the prior of, directly or not."""
        self._updates, self._prior = updates, base.prior
        self._base, self._resolve, self._values = base, resolve, values
        self._declared = Declarations(base, keeps_notes=True)
        self._statements, self._queries = list(base.blocks), list(base.queries)
        self._errors: list[InputError] = []
        self._spoiled: set[str] = set()  # names whose declarations failed; faults that follow go unsaid
        self._ground_count = len(base.blocks)
        self._plain_imports: set[Path] = set()
        self._import_count = 0
        self._real_path: Callable[[str], str] = cache(realpath)
        self._epsilon_set_by: Namespace | None = None

    def theory(self, source: Source) -> Theory:
        try:
            self._read(Namespace(source))
            self._check_preferences()
        except TooLarge as error:
            self._errors.append(error)
        raise_all(self._errors)
        declared = self._declared
        check_values(self._values, declared.parameters)
        return Theory(
            statements_of(self._statements),
            tuple(self._queries),
            tuple(declared.variables.values()),
            tuple(declared.domains.items()),
            tuple(declared.definitions.items()),
            tuple([p for p in declared.parameters.values() if isinstance(p, Parameter)]),
            tuple([(name, p.value) for name, p in declared.parameters.items() if isinstance(p, Number)]),
            declared.epsilon,
            declared.all_notes(self._queries),
            tuple(declared.quantities.items()),
            tuple(declared.tables.items()),
            self._prior,
        )

    def queries(self, source: Source) -> list[Query]:
        """Return the queries of a text that holds only what follows the word `query`."""
        root, space = only(source, "asked", "one query"), Namespace(source)
        self._queries, self._ground_count = [], 0
        grounder = Grounder(Declarations(self._base), space)
        try:
            self._sentence(root, None, space.span(root), grounder)
        except InputError as error:
            raise grounder.located(error, root) from None
        if not self._queries:
            raise space.error(root, "`where` leaves no member to ask about", "use a larger domain")
        return self._queries

    def _read(self, space: Namespace) -> None:
        grounder = Grounder(self._declared, space)
        for line, parsed in statements(space.source):
            if isinstance(parsed, InputError):
                self._fail(line, parsed)
                continue
            grounder.reset()
            try:
                self._statement(parsed, grounder)
            except TooLarge:
                raise
            except InputError as error:
                follows = not self._spoiled.isdisjoint([token.text for token in line.tokens])
                self._fail(line, None if follows else grounder.located(error, parsed))
            except RecursionError:  # within the limit, but the caller had used up most of the stack
                self._fail(line, space.error(parsed, "this nests too deeply", "flatten it"))

    def _fail(self, line: LogicalLine, error: InputError | None) -> None:
        for token, following in pairwise(line.tokens):
            if token.kind == "LABEL":
                self._spoiled.add(token.text)
            elif token.kind in ("let", "variable", "domain", "param"):
                self._spoiled.add(following.text)
        self._spoiled.discard("")
        if error and len(self._errors) >= MOST_ERRORS:
            raise TooLarge(f"stopped after {MOST_ERRORS} errors", error.span, "is this a .plg file?")
        if error:
            self._errors.append(error)

    def _statement(self, root: Syntax, grounder: Grounder) -> None:
        space, node = grounder.space, root.children[-1]
        match node.kind:
            case "let":
                declarations.declare_let(node, grounder)
            case "variable":
                declarations.declare_variable(node, grounder)
            case "domain":
                declarations.declare_domain(node, grounder)
            case "param":
                ranges = declarations.declare_params(node, grounder, self._values)
                self._statements += filter(self._is_new, ranges)
            case "epsilon":
                self._set_epsilon(node, grounder)
            case "prior":
                self._set_prior(node.children[0], grounder)
            case "import":
                self._import(node, grounder)
            case _:
                label = space.resolve(root.children[0].text) if len(root.children) > 1 else None
                self._sentence(node, label, space.span(root), grounder)
        grounder.check_room(root)

    def _sentence(self, node: Syntax, label: str | None, span: Span, grounder: Grounder) -> None:
        quantifiers, asking = [], None
        while node.kind in _EACH or node.kind in ("query", "prove", "asked"):
            if node.kind in _EACH:
                quantifiers.append(node)
                node = node.children[1]
            else:
                asking, node = node, node.children[0]
        if asking and grounder.space.importer:
            return
        grounder.deeper(node, 0, len(quantifiers))
        count = 1
        for quantifier in quantifiers:
            count *= grounder.instance_count(quantifier)
        self._make_room(count, span)
        generated = bool(quantifiers) or node.kind == "optional"
        node = node.children[0] if node.kind == "optional" else node
        for _ in _instances(quantifiers, grounder) if quantifiers else (None,):
            if asking:
                self._queries.append(claims.query(asking, node, label, grounder))
            else:
                statement = Statement(claims.claim(node, grounder), label, generated, span)
                if grounder.space.importer is None or self._is_new(statement):
                    self._statements.append(statement)

    def _make_room(self, count: int, span: Span) -> None:
        self._ground_count += count
        if self._ground_count > limits.GROUND_STATEMENTS:
            message = f"written out, the theory passes the limit of {limits.GROUND_STATEMENTS:,} statements"
            raise TooLarge(message, span, "use smaller domains or fewer quantifiers")

    @cached_property
    def _said(self) -> set[tuple[Block, str, int]]:
        return set(map(self._saying, self._base.blocks))

    def _saying(self, statement: Block) -> tuple[Block, str, int]:
        span = statement.span
        return (statement, self._real_path(span.file), span.line) if span else (statement, "", 0)

    def _is_new(self, statement: Block) -> bool:
        """Say whether no earlier reading of the same file has said this, here or in the base theory."""
        known = len(self._said)
        self._said.add(self._saying(statement))
        return len(self._said) > known

    def _set_epsilon(self, node: Syntax, grounder: Grounder) -> None:
        """Set `epsilon`. A file's own value stands over those of its imports and of the base theory."""
        space = grounder.space
        value = grounder.constant(node.children[0], "`epsilon`")
        if not 0 < value < 1:
            raise space.error(
                node.children[0], "`epsilon` lies strictly between 0 and 1", "try `epsilon = 0.01`"
            )
        earlier = self._epsilon_set_by
        if earlier is space and value != self._declared.epsilon:
            raise space.error(node, "`epsilon` already has another value", "remove one of the two lines")
        if space.importer is None or self._declared.epsilon is None:
            self._declared.epsilon, self._epsilon_set_by = value, space

    def _import(self, node: Syntax, grounder: Grounder) -> None:
        space, target = grounder.space, node.children[0]
        clauses = {clause.kind: clause.children for clause in node.children[1:]}
        path = self._locate(target, space)
        identity = path.resolve()
        chain = [Path(self._real_path(reading.source.file)) for reading in space.chain()]
        if identity in chain and not formats.reader(path):  # Other tools' formats import nothing.
            cycle = listing([file.name for file in (*chain[chain.index(identity) :], identity)], " -> ")
            raise space.error(target, f"the imports form a cycle: {cycle}", "remove one of these imports")
        if not clauses and not space.renames:
            if identity in self._plain_imports:
                return
            self._plain_imports.add(identity)
        self._import_count += 1
        if len(chain) > limits.IMPORT_DEPTH or self._import_count > MOST_IMPORTS:
            limit = f"{limits.IMPORT_DEPTH} levels or {MOST_IMPORTS:,} files"
            raise TooLarge(f"the imports pass the limit of {limit}", space.span(target), "join some files")
        text = self._text(path, target, space)
        if read_format := formats.reader(path):
            if clauses or space.renames:
                remedy = "convert it with `plg convert` first"
                raise space.error(node, "`with` and `as` work only on .plg files", remedy)
            self._take_over(read_format(text, str(path)), target, grounder)
            return
        bindings = {}
        for name, given in (binding.children for binding in clauses.get("bindings", ())):
            if name.text in bindings:
                raise space.error(name, f"{quote(name.text)} is given twice", "remove one of them")
            bindings[name.text] = given
        prefix = clauses["alias"][0].text + "_" if "alias" in clauses else ""
        part, faults = Namespace(Source(text, str(path)), space, bindings, prefix), len(self._errors)
        self._read(part)
        for name, _ in (binding.children for binding in clauses.get("bindings", ())):
            if name.text not in part.seen and len(self._errors) == faults:
                remedy = did_you_mean(name.text, sorted(part.seen)) or f"it has {listing(sorted(part.seen))}"
                raise space.error(name, f"{quote(target.text)} has no name {quote(name.text)}", remedy)

    def _set_prior(self, target: Syntax, grounder: Grounder) -> None:
        """Read another theory apart from this one, which gets only its names."""
        space = grounder.space
        path = self._locate(target, space)
        updates = (*self._updates, *[Path(self._real_path(each.source.file)) for each in space.chain()])
        if space.renames:
            raise space.error(
                target, "a file with a prior cannot be imported `with` or `as`", "import it plainly"
            )
        if path.resolve() in updates or len(updates) > limits.IMPORT_DEPTH:
            raise space.error(target, "the priors form a cycle, or too long a chain", "remove one of them")
        text, read_format = self._text(path, target, space), formats.reader(path)
        if read_format:
            theory = read_format(text, str(path))
        else:
            theory = Reader(Theory(), self._resolve, {}, updates).theory(Source(text, str(path)))
        if theory.parameters:
            message = f"the prior's param {quote(theory.parameters[0].name)} has no value"
            raise space.error(target, message, "give it one in that file")
        name = name_text(target.text) if target.kind == "NAME" else f'"{path.resolve().as_posix()}"'
        prior = Prior(replace(theory, queries=()), name)
        if self._prior and self._prior != prior:
            raise space.error(target, "the theory already has another prior", "remove one of the two lines")
        self._prior = prior
        self._take_names(theory, target, grounder)

    @staticmethod
    def _text(path: Path, target: Syntax, space: Namespace) -> str:
        try:
            return read_text(path)
        except InputError as error:
            raise InputError(error.message, error.span or space.span(target), error.remedy) from None

    def _locate(self, target: Syntax, space: Namespace) -> Path:
        if target.kind == "NAME":
            if path := self._resolve and self._resolve(target.text):
                importer = Path(space.source.file)
                beside = importer.parent / f"{target.text}.plg"
                if isfile(beside) and beside.resolve() not in (path.resolve(), importer.resolve()):
                    message = (
                        f"this imports the library's {quote(target.text)}, not the file beside this one; "
                        f'for that, write `import "{beside.name}"`'
                    )
                    self._declared.notes[Note(message, space.span(target))] = None
                return path
            remedy = f'`plg examples` lists the library; for a file, write `import "{target.text}.plg"`'
            raise space.error(target, f"the standard library has no theory {quote(target.text)}", remedy)
        path = Path(space.source.file).parent / target.text
        if not isfile(path):
            remedy = "a path is relative to the file that imports it; a library name takes no quotation marks"
            raise space.error(target, f"there is no file {quote(str(path), 200)}", remedy)
        return path

    def _take_over(self, theory: Theory, place: Syntax, grounder: Grounder) -> None:
        """Add a theory that was read from another tool's format."""
        self._take_names(theory, place, grounder)
        self._make_room(len(theory.blocks), grounder.space.span(place))
        self._statements += filter(self._is_new, theory.blocks)

    def _take_names(self, theory: Theory, place: Syntax, grounder: Grounder) -> None:
        declared = self._declared
        for variable in theory.variables:
            declarations.enter_variable(variable, place, grounder)
        for atom in theory.vocabulary:
            if isinstance(atom, Atom):
                if atom.name in declared.variables or atom.name in declared.definitions:
                    message = (
                        f"this file has an atom {quote(atom.name)}, which is declared here as something else"
                    )
                    raise grounder.space.error(place, message, "use another name in the declaration")
                declared.atoms.setdefault(atom.name, atom)
                declared.imported_atoms.append(atom.name)
        for name, formula in theory.definitions:
            declarations.enter_definition(name, formula, place, grounder)
        declared.notes |= dict.fromkeys(theory.notes)

    def _check_preferences(self) -> None:
        """Check each `prefer`. This waits for the end, as one may come before the defaults it orders."""
        stated = [block for block in self._statements if isinstance(block, Statement)]
        if not any(isinstance(s.claim, Preference) for s in stated[len(self._base.outline) :]):
            return
        preferences = [(s, s.claim.labels) for s in stated if isinstance(s.claim, Preference)]
        defaults = {s.label: None for s in stated if s.label and isinstance(s.claim, Default)}
        rates = {s.label: None for s in stated if s.label and isinstance(s.claim, Comparison)}
        known = {s.label for s in stated}
        for statement, labels in preferences:
            faults = [
                (
                    quote(label)
                    + (" is not the label of a default or a rate" if label in known else " labels nothing"),
                    did_you_mean(label, defaults | rates)
                    or "label one: `d1: default indep(a, b)` or `r1: P(a | b) = 0.2`",
                )
                for label in labels
                if label not in defaults and label not in rates and label not in self._spoiled
            ]
            faults += [
                (
                    f"the rate {quote(high)} cannot outrank the default {quote(low)}",
                    "every declared default outranks inheritance; declare it as `default indep(h, s | c)`",
                )
                for high, low in pairwise(labels)
                if high in rates and high not in defaults and low in defaults and low not in rates
            ]
            for message, remedy in faults[: max(0, MOST_ERRORS - len(self._errors))]:
                self._errors.append(InputError(message, statement.span, remedy))
        edges = {edge: place for place, (_, labels) in enumerate(preferences) for edge in pairwise(labels)}
        try:
            claims.ordered((), edges)
        except CycleError as error:
            last, _ = preferences[max(edges[edge] for edge in pairwise(error.args[1]))]
            message = f"the preferences form a cycle: {listing(error.args[1], ' > ')}"
            self._errors.append(InputError(message, last.span, "remove one of these preferences"))


def _instances(quantifiers: list[Syntax], grounder: Grounder) -> Iterator[None]:
    for _ in grounder.assignments(quantifiers[0]):
        yield from _instances(quantifiers[1:], grounder) if quantifiers[1:] else (None,)


def check_values(values: Mapping[str, Fraction], parameters: Mapping[str, Parameter | Number]) -> None:
    """Refuse a value that was given from outside the text and has not taken effect."""
    for name, value in values.items():
        if name not in parameters:
            listed = f"the params are {listing([*parameters])}" if parameters else "the theory declares none"
            raise InputError(
                f"there is no param {quote(name)}", remedy=did_you_mean(name, parameters) or listed
            )
        if parameters[name] != Number(value):
            message = f"the param {quote(name)} was declared earlier, so it cannot be set now"
            raise InputError(message, remedy="read the whole theory again with this value")
