name: text
preprocessing: {}
method_configs:
  exact_encoder: {_target_: tverskyml.methods.rivals.text.EncoderTagger}
  encoder_logistic: {_target_: tverskyml.methods.rivals.text.EncoderLogistic}
  exact_tagger: {_target_: tverskyml.Tagger}
  constant: {_target_: tverskyml.methods.rivals.constant.BestConstant}
  svm_threshold: {_target_: tverskyml.methods.rivals.rankers.LinearSvmThreshold}
  fasttext: {_target_: tverskyml.methods.rivals.text.FastText}
  exact_fine_tuned: {_target_: tverskyml.methods.rivals.text.EncoderTagger, fine_tune: true}
  encoder_fine_tuned: {_target_: tverskyml.methods.rivals.text.FineTunedEncoder}
  setfit: {predictions: results/setfit, partial: true}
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
strict: true
report: false
control: exact_fine_tuned
criterion: ex_tversky
alpha: 0.05
rope: 0.01
display_names: {}
n_jobs: 1
timeout: null
base: {_target_: tverskyml.WekaNaiveBayes}
cv:
  kind: holdout
  train_rows: [300, 3000]
  test_rows: 2000
  find_copies: true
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
output: results/text
criteria: []
datasets: [brighter_deu, hallmarks, brighter_esp, goemotions, nlupp_banking, nlupp_hotels,
  semeval2018_ec, xed_en]
methods: [exact_encoder, encoder_logistic, exact_tagger, constant, svm_threshold,
  fasttext, exact_fine_tuned, encoder_fine_tuned, setfit]
