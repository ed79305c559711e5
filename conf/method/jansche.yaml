# The best prediction if labels were independent.
_target_: tverskyml.IndependentTverskyClassifier
estimator: ${base}
