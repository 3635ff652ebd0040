from pssmkit.cli.requests import group_of
from pssmkit.options import labelled
from pssmkit.options.ppi import PpiEvaluate, PpiPredict, PpiScreen, PpiTrain

ppi = group_of(PpiEvaluate, PpiTrain, PpiPredict, PpiScreen)
classify = group_of(
    labelled.ClassifyEvaluate, labelled.ClassifyCompare, labelled.ClassifyTrain, labelled.ClassifyPredict
)
regress = group_of(
    labelled.RegressEvaluate, labelled.RegressCompare, labelled.RegressTrain, labelled.RegressPredict
)
