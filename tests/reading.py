"""Ways to use a report as its reader would."""

import contextlib
import re
import shlex
import shutil
import subprocess
import tempfile
from html.parser import HTMLParser
from pathlib import Path

import pytest
from running import run_here


class _Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.text, self.commands, self.links, self.anchors, self._inside = [], [], [], [], ""
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self._inside = "command" if attributes.get("class") == "command" else tag
        self.links += [attributes["href"]] if tag == "a" else []
        self.anchors += [attributes["id"]] if "id" in attributes else []
        self.text += [" "] * (tag in ("td", "th"))

    def handle_endtag(self, tag):
        self._inside = ""

    def handle_data(self, data):
        self.commands += [data] * (self._inside == "command")
        self.text += [data] * (self._inside != "style")


def text_of(page):
    """All that a page says, on one line."""
    return " ".join("".join(_Page(page).text).split())


def dead_links(page):
    """Those of a page's links that lead nowhere. run.json and the index are written after it."""
    read = _Page(page)
    assert len(set(read.anchors)) == len(read.anchors)
    return [
        link
        for link in set(read.links) - {"run.json", "../index.html"}
        if (link[1:] not in read.anchors if link[0] == "#" else not (page.parent / link).exists())
    ]


def run_commands(page):
    """Run each command that a page prints, where it says to type them. Returns the commands."""
    commands = list(dict.fromkeys(_Page(page).commands))
    with contextlib.chdir(page.parents[2]):
        for command in commands:
            program, *arguments = shlex.split(command)
            if arguments[-1].startswith("labels="):  # it hands back a sheet that nobody has filled
                assert Path(arguments[-1].removeprefix("labels=")).is_file()
                continue
            assert program == "embias" and not run_here(*arguments), command
    return commands


def compile_latex(folder):
    """Put all of a report's LaTeX in a default article, which it must fit. Returns TeX's log."""
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    body = "\n".join(path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.tex")))
    labels = re.findall(r"\\label\{(.*?)\}", body)
    assert body and len(set(labels)) == len(labels)
    opening = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "paper.tex").write_text(f"{opening}\n{body}\\end{{document}}", "utf-8")
        command = ["pdflatex", "-interaction=nonstopmode", "-draftmode", "paper.tex"]
        done = subprocess.run(command, cwd=scratch, capture_output=True, check=False)
    log = done.stdout.decode(errors="replace")
    assert not done.returncode and "Overfull" not in log and "too large" not in log, log[-3000:]
    return log
