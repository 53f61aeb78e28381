"""Statistics over a grid of models (sources) by datasets (targets)."""

from itertools import combinations

import pandas as pd
from scipy.stats import mannwhitneyu

AREAS = ("auroc", "auprc")
RELATIVE = tuple(f"relative_{area}" for area in AREAS)


def with_relative_values(cells: pd.DataFrame) -> pd.DataFrame:
    """Chen's measure: each area over that of the target's own model."""
    own = cells[cells["source"] == cells["target"]].set_index("target")
    return cells.assign(
        **{f"relative_{area}": cells[area] / cells["target"].map(own[area]) for area in AREAS}
    )


def score_correlations(predictions: pd.DataFrame) -> pd.DataFrame:
    """How alike each two models score the rows of each target."""
    rows = []
    for target, own in predictions.groupby("target", sort=False):
        scores = own.pivot(index="name", columns="source", values="score")
        pearson, spearman = scores.corr(), scores.rank().corr()
        for pair in combinations(own["source"].unique(), 2):
            rows.append((target, *pair, pearson.loc[pair], spearman.loc[pair]))
    return pd.DataFrame(rows, columns=["target", "first", "second", "pearson", "spearman"])


def group_tests(cells: pd.DataFrame, groups: dict[str, list[str]]) -> pd.DataFrame:
    """Mann-Whitney tests between the groups' cells: those from one member to another."""
    across = cells[cells["source"] != cells["target"]]
    members = {
        group: across[across["source"].isin(names) & across["target"].isin(names)]
        for group, names in groups.items()
    }
    rows = []
    for measure in RELATIVE:
        for first, second in combinations(members, 2):
            sides = members[first][measure], members[second][measure]
            sizes, means = map(len, sides), (side.mean() for side in sides)
            rows.append((measure, first, second, *sizes, *means, mannwhitneyu(*sides).pvalue))
    columns = ["first", "second", "first_cells", "second_cells", "first_mean", "second_mean"]
    return pd.DataFrame(rows, columns=["measure", *columns, "p_value"])
