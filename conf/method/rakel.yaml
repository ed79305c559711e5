# scikit-multilearn's RAkEL: label powersets of the base model on disjoint groups of 3 labels.
_target_: skmultilearn.ensemble.RakelD
labelset_size: 3
base_classifier_require_dense: [false, true]
base_classifier:
  _target_: tverskyml.estimators.rivals.OrConstant
  estimator: ${base}
