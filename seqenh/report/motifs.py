"""The report's sections on motifs."""

from typing import Any

import pandas as pd

from seqenh.analysis.matching import SIGNIFICANT
from seqenh.analysis.motifs import Learned
from seqenh.io.meme import Motif
from seqenh.report.logos import letters
from seqenh.report.page import Page

_MOTIFS_FOR, _MOTIFS_AGAINST, _GIVEN_SHOWN = 15, 3, 12
_FACTORS_SHOWN = 10


def _motif_card(
    motif: Motif, importance: float, best: Any, targets: dict[str, Motif]
) -> dict[str, Any]:
    """A learned motif above its best match, with their columns aligned."""
    width = motif.probabilities.shape[1]
    card = {"id": motif.id, "importance": importance, "match": None, "columns": width}
    if best is None:
        return card | {"letters": letters(motif.probabilities)}
    target = targets[best["target"]].probabilities
    target = target[::-1, ::-1] if best["strand"] == "reverse" else target
    own_start, target_start = max(best["offset"], 0), max(-best["offset"], 0)
    verdict = f"q = {best['q_value']:.2g}" + ("" if best["q_value"] < SIGNIFICANT else ", weak")
    match = {"id": best["target"], "name": best["target_name"], "verdict": verdict}
    return card | {
        "letters": letters(motif.probabilities, own_start),
        "match": match | {"letters": letters(target, target_start)},
        "columns": max(own_start + width, target_start + target.shape[1]),
    }


def add_motifs(page: Page, learned: Learned, matches: pd.DataFrame, database: list[Motif]) -> None:
    page.section("Learned motifs", learned.method)
    if not learned.motifs:
        return
    best = matches.drop_duplicates("motif")
    best_of = {row["motif"]: row for row in best.to_dict("records")}
    targets = {motif.id: motif for motif in database}
    ranked = list(zip(learned.motifs, learned.importances, strict=True))
    selections = {
        "for": [pair for pair in ranked if pair[1] > 0][:_MOTIFS_FOR],
        "against": [pair for pair in ranked[::-1] if pair[1] < 0][:_MOTIFS_AGAINST],
    }
    for side, pairs in selections.items():
        if pairs:
            below = ", each above its best match in the database" if database else ""
            page.text(f"The motifs that speak most {side} enhancers{below}:")
            cards = [_motif_card(*pair, best_of.get(pair[0].id), targets) for pair in pairs]
            page.add("motifs", motifs=cards)

    sound = best[(best["q_value"] < SIGNIFICANT) & (best["importance"] > 0)]
    if len(sound):
        page.text(
            f"Best matches at q < {SIGNIFICANT}. Factors of one family bind alike, so read each "
            "name as its family."
        )
        factors = sound.groupby("target_name").agg(
            motifs=("motif", "size"), importance=("importance", "sum"), q=("q_value", "min")
        )
        factors = factors.nlargest(_FACTORS_SHOWN, "importance").reset_index()
        page.table(factors.rename(columns={"target_name": "factor", "q": "best q-value"}))


def add_given_motifs(page: Page, given: Learned) -> None:
    page.section("Known motifs that it uses", given.method)
    leading = zip(given.motifs[:_GIVEN_SHOWN], given.importances, strict=False)
    cards = [_motif_card(m, value, None, {}) | {"id": m.name} for m, value in leading]
    page.add("motifs", motifs=cards)
