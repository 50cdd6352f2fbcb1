import pytest

from plg.prover.intervals import engine
from plg.semantics.errors import InvalidProof


@pytest.fixture(autouse=True)
def refusals_fail(monkeypatch):
    """The engine hides a derivation that does not check. In a test that is a fault in the search."""
    check = engine.check_derivation

    def loud(*arguments):
        try:
            check(*arguments)
        except InvalidProof as error:
            pytest.fail(f"the search proposed a bad derivation: {error}")

    monkeypatch.setattr(engine, "check_derivation", loud)
