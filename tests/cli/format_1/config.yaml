name: format_1
output: results/format_1
datasets: [synthetic_dependent, synthetic_xor]
preprocessing: {}
methods: [proposed, br]
method_configs:
  proposed:
    _target_: tverskyml.LinearizedTverskyClassifier
    estimator: {_target_: tverskyml.WekaNaiveBayes}
  br:
    _target_: tverskyml.BinaryRelevanceClassifier
    estimator: {_target_: tverskyml.WekaNaiveBayes}
scenarios:
- [2, 1]
rank_loss: false
seed: 0
strict: true
labels: null
id_column: null
group_column: null
categorical: null
report: false
control: proposed
alpha: 0.05
n_jobs: 1
base: {_target_: tverskyml.WekaNaiveBayes}
cv: {kind: kfold, folds: 2, repeats: 1, prefer_dataset_folds: false}
launcher: {kind: local}
dataset_files: {}
