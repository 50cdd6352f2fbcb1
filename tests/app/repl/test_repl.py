import os
import signal
import subprocess
import sys
from pathlib import Path

import pexpect
import pytest

import plg
from plg.output import Output
from plg.repl.loop import feed
from plg.repl.session import Session


@pytest.fixture
def repl(capsys):
    """Types lines into one session, and returns all that they printed."""
    session = Session(plg.parse(file="<repl>"), Output())

    def enter(*lines):
        feed(session, lines)
        return "".join(capsys.readouterr())

    return enter


def test_a_pipe_gets_answers_and_no_prompts():
    script = "\ufeffP(a) = 0.5\r\nP(b |\r\n a) = 0.4\r\nP(a) = 0.6\r\nP(b)\r\nP(b) <= 0.7?"
    done = subprocess.run([sys.executable, "-m", "plg", "repl"], input=script.encode(), capture_output=True)
    assert done.stdout == b"P(b)\n  hard: [0.2, 0.7] = [1/5, 7/10]\nP(b) <= 0.7\n  hard: holds\n"
    assert done.returncode == 3 and done.stderr.startswith(b"refused")


def test_a_clashing_statement_is_refused_with_the_clash(repl):
    said = repl("P(c) = 0.1", "P(a) = 0.2", "P(a, b) = 0.4")
    assert "refused" in said and "P(a) = 0.2" in said and "P(c)" not in said
    assert repl("list") == "   1  P(c) = 0.1\n   2  P(a) = 0.2\n"


def test_watch_marks_what_is_withdrawn_and_not_what_is_narrowed(repl):
    repl("P(lemon | neptune) = 0.1", "under hard, mci", "watch P(lemon | neptune, triton)")
    hard, mci = repl("P(lemon | neptune, triton) = 0.05").splitlines()
    assert hard.endswith("hard: 0.05  (was: [0, 1])") and mci.endswith("mci: 0.05  (WITHDRAWN: 0.1)")
    assert repl("P(rain) = 0.5").count("(unchanged)") == 2
    assert "hard: [0, 1]  (WITHDRAWN: 0.05)" in repl("retract 2")
    assert "restored P(lemon | neptune, triton) = 0.05" in repl("undo")
    assert repl("unwatch", "P(snow) = 0.1") == ""


def test_watch_follows_a_claim(repl):
    repl("P(a) >= 0.9", "watch P(a) > 0.5")
    assert "does not hold  (WITHDRAWN: holds)" in repl("undo")


def test_a_query_line_is_answered_and_kept_once(repl):
    assert repl("P(a) = 0.5", "query P(not a)", "query P(not a)", "P(a)").count("hard: 0.5") == 3
    assert repl("list") == "   1  P(a) = 0.5\n   2  query P(not a)\n"


def test_a_commands_name_may_be_a_label_or_an_atom(repl):
    assert repl("check: P(load) = 0.5", "save : P(list) = 0.5", "# watch this") == ""
    assert len(repl("LIST").splitlines()) == 3


def test_a_value_that_would_clash_is_refused(repl):
    assert "refused" in repl("param p", "P(a) = p", "P(a, b) = 0.4", "set p = 0.3")
    assert "hard: 0.5" in repl("set p = 0.5", "P(a)")


def test_compare_and_explain_alone_turn_to_what_is_watched(repl):
    repl("P(lemon | neptune) = 0.1", "watch P(lemon | neptune, wagon) under mci")
    assert repl("compare").split()[:4] == ["query", "hard", "mci", "me"]
    assert repl("explain").startswith("P(lemon | neptune, wagon) under mci: 0.1")


@pytest.mark.parametrize("line", ["?", "help saving", "clear"])
def test_a_lost_user_is_led_to_help(repl, line):
    assert "help" in repl(line) and "takes nothing" not in repl(line)


def test_save_goes_again_to_the_last_name(repl):
    assert repl("P(a) = 0.5", "save mine.plg", "P(b) = 0.5", "save --force").count("saved mine.plg") == 2
    assert Path("mine.plg").read_text() == "P(a) = 0.5\nP(b) = 0.5\n"


def test_a_param_can_be_declared_used_and_then_set(repl):
    assert repl("param p", "P(a) = p", "set p = 0.25", "watch P(not a)").endswith("0.75\n")
    assert "0.5  (WITHDRAWN: 0.75)" in repl("set p = 1/2")


def test_explain_and_check(repl):
    said = repl("P(a) = 0.3", "P(b | a) = 0.6", "P(b)", "explain", "explain P(b) >= 0.2?", "check")
    assert "3. P(b) >= 0.18" in said and "A countermodel" in said and said.endswith("consistent\n")


def test_load_can_be_undone(repl):
    repl("P(mine) = 0.5")
    assert "loaded 2 statements" in repl('load "igor.plg"')
    assert "[0.18, 0.88]" in repl("run")
    assert repl("undo", "list").endswith("   1  P(mine) = 0.5\n")


def test_without_a_terminal_save_needs_force_to_replace(repl):
    assert "already exists" in repl("P(a) = 0.5  # why", "save igor.plg")
    assert "drunk" in Path("igor.plg").read_text()
    repl("save igor.plg --force")
    assert Path("igor.plg").read_text() == "P(a) = 0.5  # why\n"


def test_an_error_is_that_of_the_reading_that_was_meant(repl):
    assert "no semantics `mic`" in repl("P(a) under mic")
    assert "1.5" in repl("P(a) = 1.5")
    assert "did you mean `list`?" in repl("lsit")
    assert "never closed" in repl("P(a")


class Terminal:
    def __init__(self, *command):
        environment = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        self.child = pexpect.spawn(
            sys.executable,
            list(command),
            env=environment,
            encoding="utf-8",
            timeout=120,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job ignores it.
        )
        self.child.delaybeforesend = None
        self.ready()

    def ready(self):
        self.child.expect_exact("\x1b[?2004h")  # the prompt turns bracketed paste on
        return self.child.before

    def type(self, keys):
        self.child.send(keys)
        return self.ready()

    def leave(self):
        self.child.sendeof()
        self.child.expect(pexpect.EOF)
        self.child.close()
        assert self.child.exitstatus == 0
        return self.child.before


def test_a_session_at_a_terminal():
    terminal = Terminal("-m", "plg", "repl")
    assert "\x1b[0;36m0.1" in terminal.type("P(lemon | neptune) = 0.1\r")  # numbers are cyan
    terminal.type("P(lemon | neptune,\rtriton) = 0.05\r")
    terminal.child.send("P(lemon | tri\t")
    terminal.child.expect_exact("ton")
    assert "mci:  0.05" in terminal.type(", neptune, wagon) under mci\r")
    terminal.type("half typed\x03")
    assert "error" not in terminal.type("save igor.plg\r")
    assert "not saved" in terminal.type("\r") and "drunk" in Path("igor.plg").read_text()
    terminal.type("save igor.plg\r")
    assert "saved igor.plg" in terminal.type("y\r")
    assert Path("igor.plg").read_text() == "P(lemon | neptune) = 0.1\nP(lemon | neptune,\ntriton) = 0.05\n"
    terminal.type("P(rain) = 0.25\r")
    assert "unsaved-1.plg" in terminal.leave()

    again = Terminal("-m", "plg", "repl")
    again.child.send("\x1b[A")
    again.child.expect_exact("0.25")
    again.type("\r")
    assert "hard: 0.75" in again.type("P(not rain)\r")
    again.type("load nixon.plg\r")
    again.type("P(snow) = 0.5\r")
    again.child.kill(signal.SIGHUP)  # as when its window is closed
    again.child.expect(pexpect.EOF)
    copies = [path.read_text() for path in sorted(Path("state/plg").glob("unsaved-*.plg"))]
    assert [text.splitlines()[-1] for text in copies] == ["P(rain) = 0.25", "P(rain) = 0.25", "P(snow) = 0.5"]


def test_long_work_shows_progress_and_ctrl_c_keeps_the_theory():
    # No real query is sure to run long, so the one under `me` is made to.
    script = """
import time
from plg.cli import main
from plg.prover.engine import Prover
answer = Prover.answer
Prover.answer = lambda p, q, under, limit: time.sleep(100) if under == "me" else answer(p, q, under, limit)
main()
"""
    terminal = Terminal("-c", script, "repl", "igor.plg")
    terminal.child.send("P(fights) under me\r")
    terminal.child.expect_exact("(Ctrl-C stops)")
    assert "the theory is kept" in terminal.type("\x03")
    assert "[0.18, 0.88]" in terminal.type("P(fights)\r")
    terminal.leave()


def test_an_unsaved_theory_survives_without_a_state_folder_or_sighup(folder, monkeypatch):
    Path("state").write_text("a file, so no folder can be made here")
    monkeypatch.setenv("TMPDIR", str(folder))
    terminal = Terminal("-c", "import signal; del signal.SIGHUP; from plg.cli import main; main()", "repl")
    terminal.type("P(rain) = 0.25\r")
    said = terminal.leave()
    (copy,) = folder.glob("plg-*/unsaved-1.plg")
    assert str(copy) in said and copy.read_text() == "P(rain) = 0.25\n"
