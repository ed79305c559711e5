name: slides
output: results/slides
datasets: [synthetic_independent, synthetic_dependent, synthetic_xor, birds, emotions,
  flags, foodtruck, miml_image, scene, sf2, yeast]
preprocessing: {}
methods: [br, powerset, powerset_hamming, br_linear_svm, powerset_linear_svm, br_boosting,
  br_rules]
method_configs:
  br:
    _target_: tverskyml.BinaryRelevanceClassifier
    estimator: {_target_: tverskyml.estimators.logistic.TunedLogistic}
  powerset:
    _target_: tverskyml.LabelPowersetClassifier
    estimator: {_target_: tverskyml.estimators.logistic.TunedLogistic}
  powerset_hamming:
    _target_: tverskyml.LabelPowersetClassifier
    estimator: {_target_: tverskyml.estimators.logistic.TunedLogistic}
    loss: hamming
  br_linear_svm:
    estimator:
      _target_: sklearn.pipeline.make_pipeline
      _args_:
      - {_target_: sklearn.preprocessing.MaxAbsScaler}
      - {_target_: sklearn.svm.LinearSVC, max_iter: 5000}
    _target_: tverskyml.BinaryRelevanceClassifier
  powerset_linear_svm:
    estimator:
      _target_: sklearn.pipeline.make_pipeline
      _args_:
      - {_target_: sklearn.preprocessing.MaxAbsScaler}
      - {_target_: sklearn.svm.LinearSVC, max_iter: 5000}
    _target_: tverskyml.LabelPowersetClassifier
  br_boosting:
    estimator: {_target_: sklearn.ensemble.HistGradientBoostingClassifier, max_iter: 100,
      max_leaf_nodes: 8, max_features: 0.5, early_stopping: false}
    _target_: tverskyml.BinaryRelevanceClassifier
  br_rules:
    estimator: {_target_: tverskyml.estimators.rules.BoostedRules}
    _target_: tverskyml.BinaryRelevanceClassifier
scenarios:
- [1, 1]
against: null
criteria: []
criterion_configs: {}
rank_loss: true
label_scores: true
seed: 0
strict: false
labels: null
id_column: null
group_column: null
categorical: null
text: null
ignore: null
columns: null
encoding: null
separator: null
decimal: null
tag_separator: null
date_order: null
report: false
control: br
criterion: ex_tversky
alpha: 0.05
rope: 0.01
display_names: {}
n_jobs: 1
timeout: null
base: {_target_: tverskyml.estimators.logistic.TunedLogistic}
cv: {kind: kfold, folds: 5, repeats: 1, prefer_dataset_folds: true}
launcher: {kind: local}
dataset_files: {}
