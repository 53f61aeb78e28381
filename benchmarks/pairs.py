"""Test auROC of each network with each kind of features on the k562 task, and with no signal."""

from dataclasses import replace
from itertools import product

import numpy as np
from common import print_header, print_row, settings, task_overrides

from seqenh.evaluation.metrics import auroc
from seqenh.training.fit import fit, prepare_for
from seqenh.training.fitted import Job


def main() -> None:
    print_header("model", "features", "auROC", "on shuffled labels")
    for model, features in product(("cnn", "bilstm", "mlp"), ("onehot", "fold_change")):
        own = settings("train", *task_overrides("k562"), f"model={model}", f"features={features}")
        prepared, areas = prepare_for(own), []
        real = prepared.dataset
        for dataset in (real, real.assign(label=np.random.default_rng(0).permutation(real.labels))):
            trained, rows = (
                fit(replace(prepared, dataset=dataset), own, Job()),
                dataset.part("test"),
            )
            areas.append(f"{auroc(rows.labels, trained.model.score(rows.sequences)):.3f}")
        print_row(model, features, *areas)


if __name__ == "__main__":
    main()
