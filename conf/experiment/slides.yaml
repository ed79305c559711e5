# @package _global_
# Dembczyński's 2013 slides: binary relevance against label powerset and boosted rules.
defaults:
  - /base@method_configs.br_linear_svm.estimator: linear_svm
  - /base@method_configs.powerset_linear_svm.estimator: linear_svm
  - /base@method_configs.br_boosting.estimator: boosting
  - /base@method_configs.br_rules.estimator: rules
  - override /base: logistic

name: slides
datasets: [synthetic_independent, synthetic_dependent, synthetic_xor, birds, emotions, flags, foodtruck, miml_image, scene, sf2, yeast]
methods: [br, powerset, powerset_hamming, br_linear_svm, powerset_linear_svm, br_boosting, br_rules]
method_configs:
  br_linear_svm:
    _target_: tverskyml.BinaryRelevanceClassifier
  powerset_linear_svm:
    _target_: tverskyml.LabelPowersetClassifier
  br_boosting:
    _target_: tverskyml.BinaryRelevanceClassifier
  br_rules:
    _target_: tverskyml.BinaryRelevanceClassifier
scenarios: [[1, 1]]
rank_loss: true
control: br
cv:
  folds: 5
