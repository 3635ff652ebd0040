"""Predicting the classes of a protein, a residue or a variant."""

from pssmkit.learn import comparison, evaluation, training
from pssmkit.learn.model import ClassModel
from pssmkit.options.labelled import ClassifyCompare, ClassifyEvaluate, ClassifyTrain
from pssmkit.options.requests import takes

__all__ = ["ClassModel", "compare", "evaluate", "train"]

evaluate = takes(ClassifyEvaluate)(evaluation.evaluate)
compare = takes(ClassifyCompare)(comparison.compare)
train = takes(ClassifyTrain)(training.train_classes)
