name: logistic
output: results/logistic
datasets: [birds, cal500, corel16k001, corel16k002, corel16k003, corel5k, emotions,
  enron, flags, genbase, medical, miml_image, plantpseaac, rcv1subset1, rcv1subset2,
  rcv1subset3, rcv1subset4, rcv1subset5, scene, sf1, sf2, viruspseaac, wq, yeast]
preprocessing: {}
methods: [proposed, dembczynski, jansche, pillai, ssvm, br]
method_configs:
  proposed:
    _target_: tverskyml.LinearizedTverskyClassifier
    estimator: {_target_: tverskyml.estimators.logistic.TunedLogistic}
  dembczynski:
    _target_: tverskyml.GeneralFMeasureClassifier
    estimator: {_target_: tverskyml.estimators.logistic.TunedLogistic}
  jansche:
    _target_: tverskyml.IndependentTverskyClassifier
    estimator: {_target_: tverskyml.estimators.logistic.TunedLogistic}
  pillai:
    _target_: tverskyml.ThresholdTverskyClassifier
    estimator: {_target_: tverskyml.estimators.logistic.TunedLogistic}
  ssvm: {_target_: tverskyml.StructuredSVMClassifier}
  br:
    _target_: tverskyml.BinaryRelevanceClassifier
    estimator: {_target_: tverskyml.estimators.logistic.TunedLogistic}
scenarios:
- [1, 1]
- [10, 10]
- [10, 1]
- [1, 10]
against: null
criteria: []
criterion_configs: {}
rank_loss: false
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
control: proposed
criterion: ex_tversky
alpha: 0.05
rope: 0.01
display_names: {}
n_jobs: 1
timeout: null
base: {_target_: tverskyml.estimators.logistic.TunedLogistic}
cv: {kind: kfold, folds: 3, repeats: 1, prefer_dataset_folds: true}
launcher: {kind: local}
dataset_files: {}
