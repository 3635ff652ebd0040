"""Predictors on profiles. ``evaluate``, ``train`` and ``screen`` here are those of interactions."""

from typing import TYPE_CHECKING

from pssmkit.core.lazy import lazy_attributes

if TYPE_CHECKING:
    from pssmkit.learn import classify as classify
    from pssmkit.learn import regress as regress
    from pssmkit.learn.estimators.pairs.classifier import PairClassifier as PairClassifier
    from pssmkit.learn.estimators.rows import ProfileClassifier as ProfileClassifier
    from pssmkit.learn.estimators.rows import ProfileRegressor as ProfileRegressor
    from pssmkit.learn.model import ClassModel as ClassModel
    from pssmkit.learn.model import RegressionModel as RegressionModel
    from pssmkit.learn.model_file import load_model as load_model
    from pssmkit.learn.model_file import save_model as save_model
    from pssmkit.learn.pair_model import PairModel as PairModel
    from pssmkit.learn.pair_split import PairSplit as PairSplit
    from pssmkit.learn.ppi import evaluate as evaluate
    from pssmkit.learn.ppi import screen as screen
    from pssmkit.learn.ppi import train as train
    from pssmkit.learn.results import Evaluation as Evaluation
    from pssmkit.learn.transformer import DescriptorTransformer as DescriptorTransformer
    from pssmkit.options.ppi import Method as Method

_HOMES = {
    "ClassModel": "model",
    "DescriptorTransformer": "transformer",
    "Evaluation": "results",
    "Method": "ppi",
    "PairClassifier": "estimators.pairs.classifier",
    "PairModel": "pair_model",
    "PairSplit": "pair_split",
    "ProfileClassifier": "estimators.rows",
    "ProfileRegressor": "estimators.rows",
    "RegressionModel": "model",
    "evaluate": "ppi",
    "screen": "ppi",
    "train": "ppi",
    "load_model": "model_file",
    "save_model": "model_file",
}
__all__ = list(_HOMES)
__getattr__ = lazy_attributes(__name__, _HOMES, ("classify", "regress"))
