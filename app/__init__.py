"""plg is a probabilistic-logic theorem prover. `plg.load` and `plg.parse` are the ways in; see `plg.api`.

Importing any part of plg runs this file, so it loads a module only when one of its names is used.
__init__.pyi gives type checkers the same names.
"""

_NAMES = {
    "api": "load parse rates KnowledgeBase",
    "terms": "atoms P exp Event Term",
    "building": "E all_of any_of atleast atmost atom ci default domain epsilon evidential exactly fact "
    "iff import_ indep labelled let network optional param prefer prior prove query rule variable",
    "reports.distribution": "Distribution",
    "batches": "Interrupted",
    "library": "examples",
    "magic": "load_ipython_extension",
    "reports.results": "Result Results",
    "reports.comparison": "Comparison",
    "reports.sensitivity": "Sensitivity",
    "reports.sweep": "Sweep",
    "reports.case_answers": "CaseAnswers",
    "reports.scores": "Scores",
    "reports.sweep_map": "SweepMap",
    "reports.graphs": "Graph",
    "reports.clashes": "Diagnosis",
    "reports.explanation": "Explanation",
    "reports.ranks": "RankReport",
    "verifying": "Verification",
    "semantics.evidence.answers": "Consistency InconsistentTheory Status",
    "semantics.errors": "InputError Note PlgError",
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names.split()}
__all__ = list(_HOMES)


def __getattr__(name):
    if name not in _HOMES:
        raise AttributeError(f"module 'plg' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"plg.{_HOMES[name]}"), name)


def __dir__():
    return __all__
