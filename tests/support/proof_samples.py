"""Small theories whose proofs, between them, use every kind of evidence."""

from dataclasses import replace
from functools import cache

import plg
from plg.semantics.evidence.proofs import Subquery

_CHAIN = "network { a -> b -> c -> d -> e }\nP(a) in [0.2, 0.3]\n" + "".join(
    f"P({child} | {parent}) in [0.7, 0.8]\nP({child} | not {parent}) = 0.1\n"
    for parent, child in zip("abcd", "bcde", strict=True)
)
_PARTS = "domain part = {" + ", ".join(f"p{number}" for number in range(30)) + "}\n"

SAMPLES = {
    "igor": "P(drunk) = 0.3\nP(fights | drunk) = 0.6\n"
    "query P(fights)\nprove P(fights) >= 0.18\nprove P(fights) >= 0.2\nquery P(drunk | fights)\n",
    "clash": "P(a) = 0.2\nP(a, b) = 0.4\n",
    "undefined": "P(a) = 0.6\nP(b) = 0.4\nP(a or b) = 1\nquery P(c | a, b)\n",
    "product": "P(a) in [0.2, 0.7]\nP(b) + P(a) = 0.9\nindep(a, b)\nquery P(a, b)\n",
    "pairs": "P(a | b) > P(a)\nprove P(b | a) > P(b)\n",
    "arithmetic": "P(a) in [0.2, 0.5]\nP(a) + P(b) = 0.7\nquery P(a) * P(b) + P(a, b)\n",
    "unequal": "P(a | b) != P(a)\nprove P(b | a) != P(b)\n",
    "graphoid": "indep({a}, {b, c} | {d})\nquery indep({a}, {b} | {c, d})\nquery indep(a, b)\n",
    "network": _CHAIN + "query P(a | e)\nquery indep({a}, {e} | {c})\nquery indep(a, e)\n"
    "prove P(e) <= 0.3\nprove P(e | a) >= 0.1\n",
    "network clash": _CHAIN + "P(e | a) >= 0.9\n",
    "dropped": "domain animal = {x, y}\nfact not bird(y)\nforall v in animal: P(fly(v) | bird(v)) = 0.9\n"
    "P(bird(x)) = 0.5\nquery P(fly(x))\nquery P(fly(y))\n",
    "counted": "domain d = 0..13\nforall n in d where n > 0: P(up(n) | up(n - 1)) in [0.9, 0.95]\n"
    "query P(exists n in d where n < 10: up(n))\n",
    "wide": _PARTS + "forall v in part: P(fails(v)) <= 0.01\nquery P(exists v in part: fails(v))\n",
    "variable": "variable colour in {red, green, blue}\nP(colour = red) = 0.2\n"
    "P(ripe | colour != red) >= 0.5\nquery P(ripe)\n",
    "terms": "P(a) in [0.2, 0.3]\nP(b | a) = 0.5\nquery P(not b | a)\nquery P(not a)\nprove P(a, b) <= 0.2\n",
}


def by_subqueries(base):
    """Answer the queries of "terms", with evidence only about their complements and sides."""
    asked = [base.query(term) for term in ("P(b | a)", "P(a)", "P(a, b)")]
    return [
        replace(answer, evidence=(Subquery(other.query.target, other.evidence),))
        for answer, other in zip(base.run(), asked, strict=True)
    ]


@cache
def proof_of(name):
    base = plg.parse(SAMPLES[name])
    return base.proof(by_subqueries(base) if name == "terms" else None)
