"""The factorised SVM against scikit-learn's SVC on concatenated vectors: one yeast fold, on one core."""

import time

import numpy as np
import pandas as pd
from harness import DATA
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import pssmkit
from pssmkit.learn import PairSplit
from pssmkit.learn.edges import Edges
from pssmkit.learn.estimators.matrix import Block
from pssmkit.learn.estimators.pairs.plain import SvmFitter
from pssmkit.learn.estimators.pairs.training import Training

GAMMA, COST = 0.5, 8.0

profiles = pssmkit.read_profiles(DATA / "yeast/profiles.npz")
table = pd.read_csv(DATA / "yeast/pairs.tsv", sep="\t")
values = pssmkit.extract(profiles, "lcpssmmf:scale=row_zscore").values
a, b = (profiles.id_index.locate(table[side].tolist()) for side in ("protein_a", "protein_b"))
edges = Edges(len(profiles), a, b, table["label"].to_numpy())
fit, test = (edges[rows] for rows in next(PairSplit("random").split(table)))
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
print(
    f"SVC {end - middle:.1f} s, factorised {middle - start:.2f} s: {(end - middle) / (middle - start):.0f}x. "
    f"{((ours > 0) != (theirs > 0)).sum()} of {len(test)} predictions differ."
)
