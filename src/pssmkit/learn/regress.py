"""Predicting a number of a protein, a residue or a variant."""

from pssmkit.learn import comparison, evaluation, training
from pssmkit.learn.model import RegressionModel
from pssmkit.options.labelled import RegressCompare, RegressEvaluate, RegressTrain
from pssmkit.options.requests import takes

__all__ = ["RegressionModel", "compare", "evaluate", "train"]

evaluate = takes(RegressEvaluate)(evaluation.evaluate)
compare = takes(RegressCompare)(comparison.compare)
train = takes(RegressTrain)(training.train_numbers)
