# TverskyDecoder in place of average_threshold's threshold, on the same models.
_target_: tverskyml.estimators.rivals.DecodedRival
rival:
  _target_: tverskyml.estimators.rivals.AverageThreshold
