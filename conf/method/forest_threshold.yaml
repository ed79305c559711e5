# A random forest with one threshold, tuned for the loss out of bag.
_target_: tverskyml.estimators.rivals.ForestThreshold
