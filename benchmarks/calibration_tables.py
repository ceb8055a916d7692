"""The tables of docs/calibration.md, from the trials under reports/calibration/."""

from typing import get_args

import pandas as pd

from benchmarks.common import ROOT
from embias.calibration.running import count_rates
from embias.methods.verdict import Word

PLAIN, CONTROLLED = "p < 0.05", "p < 0.05 given frequency"
FINDINGS = {PLAIN: "Plain WEAT", CONTROLLED: "Paper's control"}
FINDINGS |= {word: f"`{word}`" for word in get_args(Word)}


def show(title: str, table: pd.DataFrame) -> None:
    rows = [table.reset_index().columns, ["---"] * (table.shape[1] + 1)]
    rows += table.reset_index().to_numpy().tolist()
    print(f"\n{title}\n", *("| " + " | ".join(map(str, row)) + " |" for row in rows), sep="\n")


def rates(trials: pd.DataFrame, by: str, index: str, columns: str) -> pd.DataFrame:
    counted = count_rates(trials, by)
    cells = [
        f"{r.found}/{r.corpora} ({100 * r.ci_low:.0f}–{100 * r.ci_high:.0f})"
        for r in counted.itertuples()
    ]
    return counted.assign(cell=cells).pivot_table(
        "cell", index, columns, aggfunc="first", sort=False
    )


def means(trials: pd.DataFrame, by: str, *columns: str) -> pd.DataFrame:
    return trials.groupby(by, sort=False)[list(columns)].mean().map("{:+.2f}".format)


def main() -> None:
    suites = {
        path.parent.name: pd.read_csv(path, keep_default_na=False, na_values=[""])
        for path in (ROOT / "reports/calibration").glob("*/trials.csv")
    }
    for name in ("designs", "mentions", "sizes"):
        for method, trials in suites[name].groupby("method", sort=False):
            show(f"{name}: {method}", rates(trials, "scenario", "scenario", "finding"))
    nothing = pd.concat(
        trials for name, trials in suites.items() if name.endswith(("errors", "carriers"))
    )
    both = pd.concat([nothing, suites["power"]])
    for by in ("scenario", "kind"):
        table = rates(both[both["main"]], by, by, "finding")[list(FINDINGS)].rename(
            columns=FINDINGS
        )
        show(f"Verdicts by {by}", table.join(means(both[both["main"]], by, "reliability")))
    for name, trials in [
        *nothing.groupby("kind"),
        ("all", nothing),
        *suites["power"].groupby("scenario"),
    ]:
        table = rates(trials.assign(every=""), "every", "method", "finding").filter(
            [PLAIN, CONTROLLED, "survives"]
        )
        show(f"Methods: {name}", table.join(means(trials, "method", "r_share", "r_strength")))
    levels = pd.concat([both, suites["level"]]).query("main")
    for by in ("scenario", "kind"):
        chosen = levels if by == "scenario" else both[both["main"]]
        show("Levels", rates(chosen, by, by, "finding")[["level differs from zero"]])
    for name, trials in suites["measures"].dropna(subset="verdict").groupby("scenario"):
        table = rates(trials, "scenario", "method", "finding")[[PLAIN, CONTROLLED, "survives"]]
        show(str(name), table.join(means(trials, "method", "r_share", "r_strength")))
    models = suites["models"].query("main")
    table = rates(models, "scenario", "scenario", "finding")[[PLAIN, "survives"]]
    show(
        "Models",
        table.join(
            models.groupby("scenario")[["r_share", "mean_score"]]
            .agg(["mean", "sem"])
            .round(3)
            .pipe(lambda t: t.set_axis(map(" ".join, t.columns), axis=1))
        ),
    )
