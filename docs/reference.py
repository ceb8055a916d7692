"""Write docs/reference.md from the code: `python -m docs.reference`."""

import inspect
import tomllib
from pathlib import Path

import typer

import embias
from embias.core.settings.combined import GROUPS, Settings
from embias.core.settings.files import as_text
from embias.core.settings.jobs import USED
from embias.runner.cli import app

PAGE = Path(__file__).with_name("reference.md")

COLUMNS = tomllib.loads(PAGE.with_name("columns.toml").read_text(encoding="utf-8"))
COMMON = ("assignments", "workspace", "report", "jobs", "scheduler", "name", "text")


def code(text):
    return f"`{text}`" if text else ""


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    cells = ([" ".join(cell.split()).replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def option(each):
    shown = each.metavar or each.name.upper()
    if each.opts[0].startswith("--"):
        shown = (each.secondary_opts or each.opts)[0] if each.is_flag else f"{each.opts[0]} {shown}"
    return shown


def commands():
    """A line of usage for each. Options that are settings are explained with those."""
    rows, explained = [], {}
    for name, command in typer.main.get_command(app).commands.items():
        own = [each for each in command.params if each.name not in COMMON]
        usage = [option(each) if each.required else f"[{option(each)}]" for each in own]
        rows.append([code(" ".join(["embias", name, *usage])), command.help])
        for each in command.params:
            if (
                each.opts[0].startswith("--")
                and each.help
                and (each.name in COMMON or each.name not in Settings.model_fields)
            ):
                explained.setdefault(option(each), each.help)
    yield table(["Command", "What it does"], rows)
    yield "Any other option is the setting of that name. One that takes a list may be repeated."
    yield table(["Option", "Meaning"], [[code(name), text] for name, text in explained.items()])


def settings():
    for group in GROUPS:
        fields = group.model_fields.items()
        rows = [[code(name), code(as_text(f.default)), f.description] for name, f in fields]
        jobs = ", ".join(
            code(job) for job in list(USED)[:6] if USED[job] & group.model_fields.keys()
        )
        yield from [
            f"### {group.__doc__}",
            f"For {jobs}.",
            table(["Setting", "Default", "Meaning"], rows),
        ]


def columns():
    for file, described in COLUMNS.items():
        rows = [[", ".join(map(code, names.split())), text] for names, text in described.items()]
        yield from [f"### {file}", table(["Column", "Meaning"], rows)]


def python_names():
    for name in sorted(embias.__all__, key=str.lower):
        value, parameters = getattr(embias, name), ""
        if inspect.isfunction(value):
            bare = [
                p.replace(annotation=p.empty) for p in inspect.signature(value).parameters.values()
            ]
            parameters = str(inspect.Signature(bare)).replace("=None", "")
        yield [code(name + parameters), inspect.getdoc(value).partition("\n")[0]]


def reference():
    """The page's text."""
    parts = [
        "# Commands, settings and columns",
        "<!-- Written by `python -m docs.reference`. Do not edit. -->",
        "## Commands",
        "Success exits 0. A mistake that you can mend exits 2, with one message on standard error.",
        *commands(),
        "## Settings",
        "A setting is spelt the same in `settings.ini`, `--set`, papermill and Python. An empty value "
        "means the default. A list goes between commas, or one item a line. A job refuses a setting "
        "that it would not read.",
        *settings(),
        "## Output columns",
        "These tables lie beside `reports/NAME/index.html`. Text that a spreadsheet would run as a "
        "formula has an apostrophe put before it. "
        "[`compare`](compare.md), [`profile` and `words`](profile.md) have tables of their own.",
        *columns(),
        "## Python",
        "These names in `embias` are public. Every result has its tables as attributes, and `notes`, "
        "`settings`, `summary()` and `plot()`. One from a corpus has [`mentions`](#mentions).",
        table(["Name", "What it is"], python_names()),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
