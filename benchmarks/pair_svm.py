"""The factorised SVM against scikit-learn's SVC on concatenated vectors: one yeast fold, on one core."""

import time

import numpy as np
import pandas as pd
from harness import table
from inputs import built, dataset
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import pssmkit
from pssmkit.learn import PairSplit
from pssmkit.learn.edges import Edges
from pssmkit.learn.estimators.matrix import Block
from pssmkit.learn.estimators.pairs.plain import SvmFitter
from pssmkit.learn.estimators.pairs.training import Training

GAMMA, COST = 0.5, 8.0


def pair_svm():
    profiles = pssmkit.read_profiles(built("yeast"))
    pairs = pd.read_csv(dataset("yeast") / "pairs.tsv", sep="\t")
    values = pssmkit.extract(profiles, "lcpssmmf:scale=row_zscore").values
    a, b = (profiles.id_index.locate(pairs[side].tolist()) for side in ("protein_a", "protein_b"))
    edges = Edges(len(profiles), a, b, pairs["label"].to_numpy())
    fit, test = (edges[rows] for rows in next(PairSplit("random").split(pairs)))
    training = Training(
        values=values, blocks=[Block("lcpssmmf", "profiles", slice(0, values.shape[1]))], given=fit
    )
    scaled = training.scaler()(values)
    with threadpool_limits(1):
        SvmFitter(training, symmetric=False).fit(fit[::100], (GAMMA, COST))  # loads the compiled code
        start = time.process_time()
        ours = SvmFitter(training, symmetric=False).fit(fit, (GAMMA, COST)).decide(values, test.a, test.b)
        middle = time.process_time()
        peer = SVC(C=COST, gamma=GAMMA, cache_size=2000).fit(
            np.hstack([scaled[fit.a], scaled[fit.b]]), fit.labels
        )
        theirs = peer.decision_function(np.hstack([scaled[test.a], scaled[test.b]]))
        end = time.process_time()
    row = table(
        "One yeast fold", "SVC, CPU s", "Factorised", "Ratio", f"Of {len(test):,} predictions, differing"
    )
    row(end - middle, middle - start, (end - middle) / (middle - start), ((ours > 0) != (theirs > 0)).sum())
