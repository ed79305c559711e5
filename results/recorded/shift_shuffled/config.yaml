name: shift_shuffled
datasets: [casino, comments_java, comments_python, value_eval, liar2, nber, stackoverflow_titles]
preprocessing: {}
method_configs:
  exact_tagger: {_target_: tverskyml.Tagger}
  exact_encoder: {_target_: tverskyml.methods.rivals.text.EncoderTagger}
  constant: {_target_: tverskyml.methods.rivals.constant.BestConstant}
  svm_threshold: {_target_: tverskyml.methods.rivals.rankers.LinearSvmThreshold}
  fasttext: {_target_: tverskyml.methods.rivals.text.FastText}
  encoder_logistic: {_target_: tverskyml.methods.rivals.text.EncoderLogistic}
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
criterion: ex_tversky
alpha: 0.05
rope: 0.01
display_names: {}
n_jobs: 1
timeout: null
base: {_target_: tverskyml.WekaNaiveBayes}
cv: {kind: shift, folds: 3, max_train_rows: 6000, max_test_rows: 3000, shuffled: true,
  find_copies: true}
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
output: results/shift_shuffled
control: exact_encoder
criteria: []
methods: [exact_tagger, exact_encoder, constant, svm_threshold, fasttext, encoder_logistic]
