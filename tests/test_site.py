"""The notebooks as pages of the documentation site."""

import re

import nbformat

from docs.site import ROOT

LINK = re.compile(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)")


def leads_somewhere(path, anchor):
    if not (anchor and path.is_file()):
        return path.exists()
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".ipynb":
        text = "\n".join(cell.source for cell in nbformat.reads(text, as_version=4).cells)
    headings = re.findall(r"(?m)^#+ (.+)", text.lower())
    return anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_every_relative_link_in_a_notebook_leads_somewhere():
    """test_docs.py checks those of the Markdown pages."""
    links = []
    for path in ROOT.glob("nbs/**/*.ipynb"):
        if ".ipynb_checkpoints" not in path.parts:
            cells = nbformat.read(path, as_version=4).cells
            prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
            links += [(path, *link) for link in LINK.findall(re.sub(r"(?s)(`+).*?\1", "", prose))]
    broken = [
        f"{path.relative_to(ROOT)}: {target}#{anchor}"
        for path, target, anchor in links
        if not leads_somewhere(path.parent / target if target else path, anchor)
    ]
    assert links and broken == []
