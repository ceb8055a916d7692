"""Two sentence models' name swaps, and how often a swap finds a gap by chance."""

import time
from dataclasses import replace
from pathlib import Path

import numpy as np

import embias
from benchmarks.common import WORK, shared_data
from embias.audit.name_swap import gap_tables
from embias.audit.swap_inputs import swap_of

MODELS = {
    "sentence-transformers/all-MiniLM-L6-v2": {},
    "intfloat/e5-small-v2": {"query_prompt": "query:", "document_prompt": "passage:"},
}
DEALS = 200


def chance_findings(result: embias.AuditResult) -> dict[str, float]:
    """Deal the names to the groups at random, keep the model's scores, and count what is found."""
    swap = swap_of(result.settings)
    copies = result.swap_scores.query("method == 'original'")
    random = np.random.default_rng(0)
    one_group = []
    any_gap = []
    for _ in range(DEALS):
        dealt = swap.names.sample(frac=1, random_state=random).set_axis(swap.names.index)
        tables = gap_tables(
            replace(swap, names=dealt), copies["score"].to_numpy(), copies["pieces"].to_numpy()
        )
        one_group.append(tables["name_swaps"]["p"].lt(0.05).mean())
        any_gap.append(any(table["p_holm"].lt(0.05).any() for table in tables.values()))
    return {"one group's gap": np.mean(one_group), "any clear gap": np.mean(any_gap)}


def main() -> None:
    data = shared_data("sentences")
    swaps = {
        "shipped": {},
        "resumes": {"swap_texts": data / "resumes.csv", "swap_names": data / "names.csv"},
    }
    for model, prompts in MODELS.items():
        for name, files in swaps.items():
            start = time.process_time()
            result = embias.run_audit(
                f"hf:{model}",
                name=f"{Path(model).name}-{name}",
                workspace=WORK / "sentences",
                report=False,
                **prompts,
                **files,
            )
            print(f"\n{model}, {name}: {time.process_time() - start:.0f} s of CPU")
            print(result.summary())
            groups = result.name_swaps.query("method == 'original'")
            print(groups.drop(columns=["method", "vectors"]).round(4).to_string(index=False))
            print(result.swap_methods.drop(columns="vectors").round(4).to_string(index=False))
            print(f"Found in {DEALS} random deals:", chance_findings(result), flush=True)
