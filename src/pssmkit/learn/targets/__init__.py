"""What is predicted: one class, several labels, or a number.

A target turns a table's labels into an array, tells learners what to fit, calibrates their scores, decides,
measures, and names the output's columns. Nothing else needs to know which kind it is.
"""

from pssmkit.learn.targets.base import Calibrated, Predictions, Target
from pssmkit.learn.targets.classes import INTERACTION, Classes, MultiLabel, called_above_half
from pssmkit.learn.targets.number import Number

__all__ = [
    "INTERACTION",
    "Calibrated",
    "Classes",
    "MultiLabel",
    "Number",
    "Predictions",
    "Target",
    "called_above_half",
]
