"""Predicting interactions between proteins."""

from pssmkit.learn import evaluation, screening, training
from pssmkit.options.ppi import Method, PpiEvaluate, PpiScreen, PpiTrain
from pssmkit.options.requests import takes

__all__ = ["Method", "evaluate", "screen", "train"]

evaluate = takes(PpiEvaluate)(evaluation.evaluate)
train = takes(PpiTrain)(training.train_pairs)
screen = takes(PpiScreen)(screening.screen)
