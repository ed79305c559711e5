# TverskyDecoder in place of forest_threshold's threshold, on the same forest.
_target_: tverskyml.estimators.rivals.DecodedRival
rival:
  _target_: tverskyml.estimators.rivals.ForestThreshold
