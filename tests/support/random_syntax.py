"""Seeded random theories that use every construct, with names chosen to trip a parser."""

from fractions import Fraction

from plg.semantics.language import expressions as e
from plg.semantics.language import formulas as f
from plg.semantics.language import statements as s
from plg.semantics.language.theory import Theory

_WORDS = """a b P p Pr default in fact query prove network epsilon indep let variable domain param import
prefer optional forall exists evidential from under with as where Query not AND true é ε 名前 हिंदी e1 _ 7
2nd a-b #x atleast exactly"""
NAMES = [*_WORDS.split(), "two words", "a | b)"]
VALUES = ["red", "True", "not", "in", "0", "12", "1e5", "under", "0.5", "-1", "x y", "<5"]
COLOUR = f.Variable("colour", tuple(VALUES))
PARAMETERS = (
    *map(e.Parameter, ["p", "P", "fact", "default", "in", "indep", "network", "forall", "not", "under"]),
    e.Parameter("q", Fraction(1, 3), Fraction(1, 2)),
)


def atom(random):
    name = random.choice(NAMES)
    takes_arguments = random.random() < 0.25 and name not in ("atleast", "exactly")
    return f.Atom(name, tuple(random.sample(VALUES, random.randint(1, 2))) if takes_arguments else ())


def formula(random, depth=2):
    def several():
        return tuple(formula(random, depth - 1) for _ in range(random.randint(2, 3)))

    match random.randrange(12 if depth else 6):
        case 0:
            return random.choice([f.TRUE, f.FALSE, *COLOUR.outcomes])
        case 6 | 7:
            return f.Not(formula(random, depth - 1))
        case 8 | 9:
            return random.choice([f.And, f.Or, f.Xor])(several())
        case 10:
            return random.choice([f.Implies, f.Iff])(*several()[:2])
        case 11:
            operands, count = several(), random.randint(0, 2)
            return f.Count(operands, *random.choice([(0, count), (count, count), (count, len(operands))]))
    return atom(random)


def probability(random):
    return e.Probability(formula(random), random.choice([f.TRUE, formula(random)]))


def number(random):
    return e.Number(Fraction(random.randint(0, 3), random.choice([3, 4, 7, 1000, 10**12, 2**40])))


def expression(random, depth=2):
    """It has no constant part that the parser would work out."""
    if not depth or random.random() < 0.4:
        return random.choice([probability(random), random.choice(PARAMETERS)])
    first, second = expression(random, depth - 1), expression(random, depth - 1)
    constant = e.Number(Fraction(random.choice([-7, 2, 100]), random.choice([1, 3, 8])))
    parts = tuple(random.sample([first, second, constant], 2))
    return random.choice(
        [
            e.Sum(parts),
            e.Product(parts),
            e.Quotient(*parts),
            e.Negation(first),
            e.Sum((first, e.Negation(second))),
        ]
    )


def scope(random, least=1):
    chosen = [random.choice([atom(random), atom(random), COLOUR]) for _ in range(random.randint(least, 3))]
    return tuple(dict.fromkeys(chosen))


def structure(random):
    condition = random.choice([f.TRUE, formula(random)])
    nodes = tuple(dict.fromkeys(scope(random) + scope(random)))
    edges = tuple((a, b) for i, a in enumerate(nodes) for b in nodes[i + 1 :] if random.random() < 0.4)
    return random.choice(
        [
            s.Independence(tuple(formula(random) for _ in range(random.randint(2, 3))), condition),
            s.SetIndependence((scope(random), scope(random, 0)), scope(random, 0), condition),
            s.Network(nodes, edges),
        ]
    )


def claim(random):
    relation = random.choice(list(s.Relation))
    match random.randrange(7):
        case 0:
            return s.Comparison((expression(random), expression(random)), (relation,))
        case 1:
            return s.Comparison((probability(random), number(random)), (relation,))
        case 2:
            low, high = sorted([number(random), number(random)], key=lambda end: end.value)
            return s.Comparison((low, expression(random), high), (s.Relation.AT_MOST,) * 2)
        case 3:
            return s.Fact(formula(random))
        case 4:
            return structure(random)
    return s.Rule(formula(random, random.choice([0, 2])), formula(random))


def theory(random):
    labels = random.sample(NAMES, 2)
    evidential = s.Evidential(formula(random), (formula(random), formula(random)))
    statements = [
        s.Statement(s.Default(structure(random)), labels[0], random.random() < 0.3),
        s.Statement(s.Default(evidential), labels[1]),
        s.Statement(s.Preference(tuple(labels))),
        *(
            s.Statement(claim(random), random.choice([None, *labels]), random.random() < 0.3)
            for _ in range(6)
        ),
    ]
    queries = (
        s.Query(expression(random), random.choice([(), ("mci", "me")]), label=random.choice([None, *labels])),
        s.Query(claim(random), random.choice([(), ("me",)]), prove=random.random() < 0.5),
    )
    return Theory(
        tuple(statements),
        queries,
        (COLOUR,),
        (("in", tuple(VALUES)),),
        (("named", f.Or((atom(random), atom(random)))),),
        PARAMETERS,
        (("set", Fraction(-2, 3)),),
        random.choice([None, Fraction(1, 100)]),
    )


def mutated(text, random):
    """The text with a few small slips."""
    pieces = [*"()[]{}|,:;.`'\"#-+*/=<>~!%\n\t 09e\0\u0301\u00a0\u200b¬≤∀", *(f" {name} " for name in NAMES)]
    for _ in range(random.randint(1, 3)):
        start = random.randrange(len(text) + 1)
        end = start + random.choice([0, 0, 1, 1, 4, 200])
        text = text[:start] + random.choice(["", random.choice(pieces), text[start:end] * 2]) + text[end:]
    return text


# This text has many of the spellings and layouts that the language allows.
MESSY = """\ufeff

# Title
Domain d={ann ,bob};PARAM p=3 / 10 in[0,1].


  k :∀x∈d:Pr( f (x)∣¬`a b`&default )≥30 %#first
P(a)- -2*(P(b)+p)/4==.50  # second
default network{a→b,c}
network {  # graph
a->b ;
        # inner
    {b,c}->
 e
  }
query(a) ~> b
Query(a∨b)~>AtLeast(1,c) UNDER Z
import  'x.plg'  as  y

"""
