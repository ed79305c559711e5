name: many_labels
datasets: [bibtex, corel5k, delicious, makupalat, stackex_chess, stackoverflow_titles]
preprocessing: {}
method_configs:
  exact_tagger: {_target_: tverskyml.Tagger}
  constant: {_target_: tverskyml.methods.rivals.constant.BestConstant}
  svm_threshold: {_target_: tverskyml.methods.rivals.rankers.LinearSvmThreshold}
  omikuji: {_target_: tverskyml.methods.rivals.rankers.Omikuji}
  napkinxc: {_target_: tverskyml.methods.rivals.rankers.NapkinXC}
scenarios:
- [1, 1]
- [10, 10]
- [10, 1]
- [1, 10]
- [0.5, 0.5]
against: null
rivals: null
refit: false
criterion_configs: {}
rank_loss: false
label_scores: false
seed: 0
seeds: 1
strict: false
report: false
control: exact_tagger
criterion: ex_tversky
alpha: 0.05
rope: 0.01
display_names: {}
n_jobs: 1
timeout: null
base: {_target_: tverskyml.WekaNaiveBayes}
cv: {kind: holdout, train_rows: null, test_rows: 3000, find_copies: true}
train: {share: 1.0, flipped: 0.0, hidden: 0.0}
launcher: {kind: local, backend: null}
labels: null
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
dataset_files: {}
output: results/many_labels
criteria: []
methods: [exact_tagger, constant, svm_threshold, omikuji, napkinxc]
