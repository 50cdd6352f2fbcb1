import csv
import io
from html.parser import HTMLParser
from pathlib import Path

import pytest

NAME = "<script>=1</script> & $x_"
THEORY = f"`={NAME}`: P(`{NAME}`) = 0.3  # <b>\n`={NAME}`: query P(`{NAME}`, b)\n"


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for key, value in attributes if key in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(autouse=True)
def theory():
    Path("t.plg").write_text(THEORY)
    Path("c.csv").write_text(f"{NAME},b,note\n1,1,<i>\n1,0,<i>\n")


@pytest.mark.parametrize(
    "command", ["run t.plg", "explain t.plg", "compare t.plg", "score t.plg c.csv", "run t.plg --for c.csv"]
)
def test_a_page_stands_alone_and_keeps_text_as_text(cli, command):
    page = Page(cli(*command.split(), "--format", "html").out)
    assert {"html", "table", "pre"} <= page.tags and not {"script", "i"} & page.tags
    assert THEORY.splitlines()[0] in page.text
    assert [link[:10] for link in page.links] == ["data:image"] * ("--for" not in command)
    assert ("details" in page.tags) == ("c.csv" not in command)


@pytest.mark.parametrize("command", ["run", "explain", "compare"])
def test_csv_keeps_the_label(cli, command):
    row = next(csv.DictReader(io.StringIO(cli(command, "t.plg", "--format", "csv").out)))
    assert (row["label"], row["upper"]) == (f"'={NAME}", "0.3")


def test_an_argument_keeps_its_layout_in_markup(cli):
    assert "\n    Why " in cli("explain", "igor.plg", "--format", "markdown").out
    assert r"\textless{}script\textgreater{}=1" in cli("explain", "t.plg", "--format", "latex").out


def test_several_theories_share_one_table(cli):
    ran = cli("run", "igor.plg", "clash.plg", "cars.plg", "--format", "csv")
    assert [row["theory"] for row in csv.DictReader(io.StringIO(ran.out))] == ["igor.plg", "cars.plg"]
    assert ran.status == 3


def test_a_page_writes_out_what_comes_from_a_table(cli):
    Path("e.csv").write_text("event,p\npump,0.125\n")
    Path("t.plg").write_text('forall r in "e.csv": P(r.event) = r.p\nquery P(other)')
    assert "P(pump) = 0.125" in Page(cli("run", "t.plg", "--format", "html").out).text
