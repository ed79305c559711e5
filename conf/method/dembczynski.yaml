# The general F-measure maximiser.
_target_: tverskyml.GeneralFMeasureClassifier
estimator: ${base}
