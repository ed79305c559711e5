# Binary relevance: each marginal against one half.
_target_: tverskyml.BinaryRelevanceClassifier
estimator: ${base}
