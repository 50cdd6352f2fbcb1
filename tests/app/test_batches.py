import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import plg
from plg.prover.engine import Prover
from plg.workers import process_pool

QUERIES = ["-q", "P(lemon | neptune, wagon)", "-q", "P(fights)", "--under", "hard,mci,me"]


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["run", "cars.plg", "clash.plg", "missing.plg", "igor.plg", *QUERIES], 3),
        (["run", "ponens.plg", "igor.plg", "-q", "P(a)", "--json"], 0),
        (["run", "ponens.plg", "igor.plg", "-q", "P(a)", "--under", "me", "--json"], 2),
        (["compare", "cars.plg", *QUERIES], 0),
        (["sweep", "ponens.plg", "--steps", "4"], 0),
    ],
)
def test_jobs_change_nothing_in_the_output(cli, arguments, status):
    alone = cli(*arguments)
    together = subprocess.run(
        [sys.executable, "-m", "plg", *arguments, "--jobs", "2"], capture_output=True, encoding="utf-8"
    )
    assert (together.returncode, together.stdout, together.stderr) == alone
    assert alone.status == status and alone.out


def test_a_faulty_file_does_not_stop_the_others(cli):
    ran = cli("run", "missing.plg", "igor.plg", "--json")
    assert ran.status == 2
    assert [entry["theory"] for entry in ran.json["errors"] + ran.json["results"]] == [
        "missing.plg",
        "igor.plg",
    ]


def test_any_executor_serves_and_follows_changes():
    base, queries = plg.load("igor.plg"), ["P(fights)", "P(drunk | fights)", "P(not fights)"]
    with ThreadPoolExecutor(2) as threads:
        before = str(base.run(*queries, executor=threads))
        assert before == str(base.run(*queries))
        base.tell("P(fights | not drunk) = 0.1")
        assert before != str(base.run(*queries, executor=threads)) == str(base.run(*queries))


def test_the_manual_s_example_runs_as_a_script():
    manual = (Path(__file__).parents[2] / "docs/api.md").read_text(encoding="utf-8")
    Path("script.py").write_text(re.search(r"## In parallel.*?```python\n(.*?)```", manual, re.S)[1])
    ran = subprocess.run([sys.executable, "script.py"], capture_output=True, encoding="utf-8")
    assert (ran.returncode, ran.stderr) == (0, "") and "[0.18, 0.88]" in ran.stdout


def test_workers_start_with_the_prover_loaded():
    with process_pool(1) as pool:
        assert pool.submit(eval, "'plg.prover.queries.numeric' in __import__('sys').modules").result()


@pytest.mark.parametrize("delay", [0.02, 0.1, 0.2, 0.4])
def test_ctrl_c_while_workers_start_prints_no_traceback(delay):
    script = "import plg.cli.reporting, plg.workers; print(flush=True); exit(plg.cli.main())"
    with subprocess.Popen(
        [sys.executable, "-c", script, "sweep", "ponens.plg", "--steps", "2000", "--jobs", "3"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        child.stdout.readline()
        time.sleep(delay)
        os.killpg(child.pid, signal.SIGINT)
        assert child.communicate(timeout=60)[1] == "error: interrupted\n" and child.returncode == 130


@pytest.fixture
def stop_after(monkeypatch):
    """Presses Ctrl-C once so many answers have been found."""

    def arrange(count):
        left, answer = iter(range(count)), Prover.answer

        def interrupted(*arguments):
            if next(left, None) is None:
                raise KeyboardInterrupt
            return answer(*arguments)

        monkeypatch.setattr(Prover, "answer", interrupted)

    return arrange


@pytest.mark.parametrize(
    "arguments",
    [
        ["compare", "igor.plg"],
        ["compare", "igor.plg", "-q", "P(fights)", "-q", "P(drunk)", "--under", "hard"],
        ["explain", "igor.plg", "--under", "hard,me"],
        ["run", "igor.plg", "--under", "hard,me"],
        ["sweep", "ponens.plg", "--values", "0.38,0.5", "--under", "hard"],
    ],
)
@pytest.mark.parametrize("form", [[], ["--json"]])
def test_ctrl_c_keeps_the_finished_answers(cli, stop_after, arguments, form):
    stop_after(1)
    ran = cli(*arguments, *form)
    assert ran.status == 130 and "0.18" in ran.out


@pytest.mark.parametrize("command", ["compare", "sweep"])
def test_ctrl_c_before_any_answer_prints_no_report(cli, stop_after, command):
    stop_after(0)
    assert cli(command, "ponens.plg", "--set", "p=0.5") == (130, "", "error: interrupted\n")


def test_the_api_hands_over_the_finished_answers(stop_after):
    stop_after(1)
    with pytest.raises(plg.Interrupted) as stop:
        plg.load("igor.plg").run("P(fights)", "P(drunk)")
    assert [str(result.query) for result in stop.value.finished] == ["P(fights)"]


@pytest.mark.parametrize("command", ["convert", "fmt", "run"])
def test_a_short_write_is_an_error_even_when_unbuffered(command):
    Path("long.plg").write_text(f"query P({'a' * 200})\n")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    script = f"{limit}; from plg.cli import main; exit(main())"
    with open("out", "w") as out:
        ran = subprocess.run(
            [sys.executable, "-uBc", script, command, "long.plg"],
            stdout=out,
            stderr=subprocess.PIPE,
            text=True,
        )
    assert (ran.returncode, ran.stderr) == (2, "error: cannot write the output: File too large\n")
