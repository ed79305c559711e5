# Label powerset's rule for Hamming loss: its marginals against one half.
_target_: tverskyml.LabelPowersetClassifier
estimator: ${base}
loss: hamming
