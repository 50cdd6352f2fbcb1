import json
import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

import plg


def has_neovim():
    check = ["nvim", "--clean", "--headless", "+if has('nvim-0.11') | quit | else | cquit | endif"]
    return shutil.which("nvim") and subprocess.run(check, stdin=subprocess.DEVNULL).returncode == 0


@pytest.mark.skipif(not has_neovim(), reason="needs Neovim 0.11 or later")
def test_a_session_in_neovim_with_the_manual_s_set_up(folder):
    manual = (Path(__file__).parents[3] / "docs/editors.md").read_text(encoding="utf-8")
    Path("init.lua").write_text(re.search(r"```lua\n(.*?)```", manual, re.S)[1])
    Path("main.plg").write_text(
        "P(a) = 0.2\nP(a, `😀` | true | c) = 0.4\nquery P(`😀`|a)\n", encoding="utf-8"
    )
    homes = {f"XDG_{name}_HOME": str(folder) for name in ("CONFIG", "DATA", "CACHE")}
    path = {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
    ran = subprocess.run(
        ["nvim", "--headless", "-u", "init.lua", "-l", Path(__file__).with_name("neovim.lua")],
        env=os.environ | homes | path,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=300,
    )
    assert ran.returncode == 0, ran.stderr
    seen = json.loads(Path("seen.json").read_text(encoding="utf-8"))

    assert [(line, "a second `|`" in message) for line, message in seen["errors"]] == [(1, True)]
    assert sorted(line for line, _ in seen["clash"]) == [0, 1]
    assert plg.parse(seen["mended"]).check().consistent and seen["left"] == 0
    assert seen["answers"] == "hard: 1  mci: 1  me: ~1"
    assert "the atom a" in seen["hover"] and "hard: 1" in seen["hover"]
    assert {"a", "`😀`", "not"} <= set(seen["offered"]) and seen["colour"] == "keyword"
    assert seen["renamed"] == re.sub(r"\ba\b", "rain", seen["mended"])
    assert seen["formatted"].endswith("query P(`😀` | rain)")
