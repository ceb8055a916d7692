"""The pages that the documentation site is rendered from."""

import json
import re

from fastcore.nbio import read_nb

from docs import site


def test_every_figure_of_a_notebook_is_staged_with_alt_text(tmp_path, monkeypatch):
    monkeypatch.setattr(site, "STAGE", tmp_path)
    figures = 0
    for path in (site.ROOT / "nbs").rglob("*.ipynb"):
        if "image/png" not in path.read_text(encoding="utf-8") or path.parent.name[0] == ".":
            continue
        site.stage_notebook(path)
        for cell in read_nb(site.staged(path)).cells:
            drawn = sum("image/png" in out.get("data", {}) for out in cell.get("outputs", []))
            directive = re.match(r"#\| fig-alt: (.*)", cell.source)
            texts = json.loads(directive[1]) if directive else []
            assert len(texts) == drawn and all(texts), path.name
            figures += drawn
    assert figures
