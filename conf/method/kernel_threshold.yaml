# Kernel ridge regression with an RBF kernel, and one tuned threshold.
_target_: tverskyml.estimators.rivals.KernelThreshold
