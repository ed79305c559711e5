# Label powerset: the most probable label set.
_target_: tverskyml.LabelPowersetClassifier
estimator: ${base}
