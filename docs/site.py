"""Build the documentation site in _docs/: `make docs`, or `python -m docs.site`.

nbdev prepares the notebooks and Quarto renders them. The pages are staged in the repository's own
layout, so a relative link works both there and on the site.
"""

import json
import re
import shutil
import sys
from pathlib import Path

from fastcore.nbio import mk_cell, read_nb, write_nb
from nbdev.frontmatter import FrontmatterProc
from nbdev.process import NBProcessor
from nbdev.processors import hide_, populate_language, strip_ansi
from nbdev.quarto_render import render_quarto

ROOT = Path(__file__).resolve().parents[1]
STAGE, SITE = ROOT / "_proc", ROOT / "_docs"

HOW_TO = [
    "corpus",
    "measure",
    "labels",
    "own-mentions",
    "robustness",
    "profile",
    "compare",
    "word-lists",
    "vectors",
    "audit",
    "published",
    "tweets",
    "papermill",
    "cluster",
]
CHAPTERS = {
    "Methods": ["methods"],
    "Debiasers": ["debiasers"],
    "Trainers and language models": ["trainers", "contextual"],
    "Estimators": ["estimators"],
    "Parts of a study": ["study"],
    "Parts of an audit": ["audit"],
}


def drop_module_name(cell):
    if "default_exp" in cell.directives_:
        del cell["source"]


def separate_opening(notebook):
    """nbdev keeps only the title and summary of the first cell, so its prose gets a cell."""
    first = notebook.cells[0]
    if found := re.fullmatch(r"(# .*\n+(?:> .*\n)*)\n(?s:(.+))", first.source):
        first.source = found[1]
        notebook.cells.insert(1, mk_cell(found[2], "markdown"))
        for index, cell in enumerate(notebook.cells):
            cell.idx_ = index


def fold_imports(cell):
    cell.source = re.sub(r"\A#\| export.*\n", "", cell.source)
    if cell.cell_type == "code" and cell.source.startswith(("import ", "from ")):
        cell.source = f'#| code-fold: true\n#| code-summary: "Imports"\n{cell.source}'


def stage_notebook(path):
    # nbdev's usual steps replace exported code by its signatures. Here the code is the lesson.
    steps = [FrontmatterProc, populate_language, strip_ansi, hide_, drop_module_name]
    notebook = read_nb(path)
    separate_opening(notebook)
    NBProcessor(nb=notebook, procs=steps, rm_directives="quarto").process()
    for cell in notebook.cells:
        fold_imports(cell)
    write_nb(notebook, staged(path))


def stage_page(path):
    """A Markdown page, with its first heading as its title."""
    heading, _, body = path.read_text(encoding="utf-8").partition("\n")
    body = re.sub(r"(?<=[(/])README\.md", "index.md", body)
    # Quarto would print an image's alt text as a second caption.
    body = re.sub(r"!\[(.*?)\](\(.*?\))", r'![]\2{fig-alt="\1"}', body)
    target = staged(path.with_name("index.md") if path.name == "README.md" else path)
    title = json.dumps(heading.lstrip("# "))
    target.write_text(f"---\ntitle: {title}\n---\n{body}", encoding="utf-8")


def staged(path):
    target = STAGE / path.relative_to(ROOT)
    target.parent.mkdir(parents=True, exist_ok=True)
    return target


def sidebar():
    """Every staged page, once. A new page needs no entry here."""
    unlisted = {path for path in STAGE.rglob("*") if path.suffix in (".md", ".ipynb")}

    def take(*patterns):
        found = [path for pattern in patterns for path in sorted(STAGE.glob(pattern))]
        pages = [path.relative_to(STAGE).as_posix() for path in found if path in unlisted]
        unlisted.difference_update(found)
        return list(dict.fromkeys(pages))

    first = take("index.md", "nbs/index.ipynb")
    sections = {
        "Lessons": take("nbs/lessons/*.ipynb"),
        "The stages of a run": take("nbs/[01]*.ipynb"),
        "How to": take(*(f"docs/{name}.md" for name in HOW_TO)),
        "Reference": take("docs/reference.md", "docs/*.md", "data/index.md", "C*.md"),
    }
    for title, folders in CHAPTERS.items():
        sections[title] = take(*(f"nbs/{folder}/**/*.ipynb" for folder in folders))
    sections["Reading inputs"] = take("nbs/inputs/**/*.ipynb")
    sections["Settings, running and reports"] = take("nbs/**/*.ipynb")
    return first + [
        {"section": title, "contents": pages} for title, pages in sections.items() if pages
    ]


def stage():
    shutil.rmtree(STAGE, ignore_errors=True)
    STAGE.mkdir()
    for path in (ROOT / "nbs").rglob("*.ipynb"):
        if ".ipynb_checkpoints" not in path.parts:
            stage_notebook(path)
    for path in [*ROOT.glob("*.md"), ROOT / "data/README.md", *ROOT.glob("docs/*.md")]:
        stage_page(path)
    reports = ["reports/index.html", "reports/[!.]*/*.*", "reports/[!.]*/figures/*.png"]
    for pattern in [
        "docs/*.css",
        "docs/**/*.png",
        "LICENSE",
        "NOTICE",
        "CITATION.cff",
        "settings.ini",
        *reports,
    ]:
        for path in ROOT.glob(pattern):
            shutil.copy(path, staged(path))
    configuration = {
        "project": {"type": "website", "resources": ["reports/**"]},
        "execute": {"enabled": False},
        "website": {
            "title": "embias",
            "page-navigation": True,
            "sidebar": {
                "style": "docked",
                "search": True,
                "collapse-level": 1,
                "contents": sidebar(),
            },
        },
        # The default theme and MathML need no font or script from another site.
        "format": {"html": {"css": "docs/site.css", "toc": True, "html-math-method": "mathml"}},
    }
    configuration["format"]["html"]["grid"] = {"body-width": "900px", "sidebar-width": "280px"}
    (STAGE / "_quarto.yml").write_text(json.dumps(configuration, indent=2))


def drop_outside_scripts(page: str) -> str:
    """Quarto adds jQuery and RequireJS, from another site, for widgets that we do not have."""
    return re.sub(r"""<script [^>]*(src="https:[^>]*>|>define\('jquery'[^<]*)</script>""", "", page)


if __name__ == "__main__":
    if not shutil.which("quarto"):
        sys.exit("Quarto is not on PATH. Install it from quarto.org, or from conda-forge.")
    stage()
    render_quarto(STAGE, STAGE / "_site", n_workers=1)
    for path in (STAGE / "_site" / "nbs").rglob("*.html"):
        page = drop_outside_scripts(path.read_text(encoding="utf-8"))
        path.write_text(page, encoding="utf-8")
    shutil.rmtree(SITE, ignore_errors=True)
    shutil.move(STAGE / "_site", SITE)
    # A report links its notebooks and PDFs, which Quarto must not render.
    shutil.copytree(ROOT / "reports", SITE / "reports", dirs_exist_ok=True)
    print("Open _docs/index.html")
