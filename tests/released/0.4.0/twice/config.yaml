name: paper
output: twice
datasets: [twice]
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
against: null
rivals: null
refit: false
criteria: []
criterion_configs: {}
rank_loss: false
label_scores: false
seed: 0
seeds: 1
strict: true
report: false
control: br
criterion: ex_tversky
alpha: 0.05
rope: 0.01
display_names: {}
n_jobs: 1
timeout: null
base: {_target_: tverskyml.WekaNaiveBayes}
cv: {kind: kfold, folds: 2, repeats: 1, prefer_dataset_folds: false, find_copies: true}
train: {share: 1.0, flipped: 0.0, hidden: 0.0}
launcher: {kind: local, backend: null}
labels: tags
id_column: null
group_column: null
time_column: null
text: null
categorical: null
ignore: null
keep_columns: null
tag_separator: null
tag_names: null
unknown_labels: null
blank_is_no: null
label_threshold: null
merge_rows: null
keep_rows: null
date_order: null
missing: null
min_count: null
weight_column: null
find_kinds: null
strict_cells: null
columns: null
encoding: null
separator: null
decimal: null
dataset_files: {twice: twice.csv}
