# Exact decoding of our own posterior. It does not use the base model.
_target_: tverskyml.TverskyClassifier
