# A threshold per label, tuned for the micro-averaged loss.
_target_: tverskyml.ThresholdTverskyClassifier
estimator: ${base}
