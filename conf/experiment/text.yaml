# @package _global_
# Raw text, at 300 training rows and at up to 3,000. It needs the extras `text` and `peers`.
defaults:
  - override /cv: holdout

name: text
datasets: [brighter_deu, brighter_esp, goemotions, hallmarks, nlupp_banking, nlupp_hotels, semeval2018_ec, xed_en]
methods:
  - exact_fine_tuned
  - exact_encoder
  - exact_tagger
  - constant
  - svm_threshold
  - fasttext
  - encoder_logistic
  - encoder_fine_tuned
scenarios: [[1, 1], [10, 10], [10, 1], [1, 10], [0.5, 0.5]]
criteria: [
  ex_f1, ex_jaccard, ex_precision, ex_recall,
  ma_f1, ma_jaccard, ma_precision, ma_recall,
  mi_f1, mi_jaccard, mi_precision, mi_recall,
  ma_auc, mi_auc, average_precision, one_error, coverage, rank_loss,
]
control: exact_fine_tuned
cv:
  train_rows: [300, 3000]
  test_rows: 2000
