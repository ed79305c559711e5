# TverskyDecoder in place of neural_threshold's threshold, on the same networks.
_target_: tverskyml.estimators.rivals.DecodedRival
rival:
  _target_: tverskyml.estimators.rivals.NeuralThreshold
