name: paper
output: study
datasets: [parcels]
preprocessing: {}
methods: [br, jansche]
method_configs:
  br:
    _target_: tverskyml.BinaryRelevanceClassifier
    estimator: {_target_: tverskyml.WekaNaiveBayes}
  jansche:
    _target_: tverskyml.IndependentTverskyClassifier
    estimator: {_target_: tverskyml.WekaNaiveBayes}
scenarios:
- [2, 1]
rank_loss: false
seed: 0
strict: true
labels: tags
id_column: null
group_column: null
categorical: null
report: false
control: br
alpha: 0.05
n_jobs: 1
base: {_target_: tverskyml.WekaNaiveBayes}
cv: {kind: kfold, folds: 2, repeats: 1, prefer_dataset_folds: false}
launcher: {kind: local}
dataset_files: {parcels: parcels.csv}
