# The paper's method: the best prediction under a chord of the loss.
_target_: tverskyml.LinearizedTverskyClassifier
estimator: ${base}
