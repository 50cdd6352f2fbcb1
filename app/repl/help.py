"""What `help` says of the language, and of each idea that a user may ask about."""

LANGUAGE = """\
Type statements as in a file, and ask with a bare P(...):
  P(lemon | neptune) = 0.1      a probability; also <=, >=, and in [0.1, 0.2]
  fact triton -> neptune        something certain
  indep(a, b | c)               an independence; `default indep(...)` presumes one
  bird ~> fly                   a default rule
  P(lemon | triton) under mci   a query
  P(lemon) <= 0.5?              whether a claim follows"""

TOPICS = {
    "language": LANGUAGE,
    "hard": """\
`hard` gives the least and the greatest value over every distribution that meets the statements. It presumes
nothing, so a new statement can only narrow it. `explain` gives the argument.
  P(lemon | neptune) = 0.1
  P(lemon | neptune, triton) under hard""",
    "mci": """\
`mci` is Grosof's maximization of conditional independence. A query inherits the rate of the most specific
class that has one, and each `default` independence holds unless the statements forbid it. Where classes
conflict there are several extensions, and the answer spans them; `prefer` settles a conflict.
  P(lemon | neptune) = 0.1
  P(lemon | neptune, triton) under mci""",
    "me": """\
`me` reads the one distribution of greatest entropy that meets the statements. It gives a single number, even
where that rests on a base rate that nobody stated. `compare` sets it beside `mci`.
  P(lemon | neptune) = 0.1
  P(lemon) under me""",
    "rules": """\
`a ~> b` says that b is almost certain given a. Ask with `?`, under `epsilon`, `z`, `lex`, `w`, `c` or `me`.
`ranks` shows how the rules rank.
  bird ~> fly
  bird and red ~> fly?""",
    "independence": """\
`indep` states an independence, and `network` those of a graph. After `default`, only `mci` presumes them.
  indep(pump, valve | power)
  default network { rain -> wet, sprinkler -> wet }""",
    "open": """\
A `tight` answer cannot be narrowed. An `open` one is sound but may be too wide, and its note says whether the
time or the methods ran out. An `undefined` one has a condition that is impossible.""",
}
