# @package _global_
# Raw text whose test rows come later, or from new groups. It needs the extras `text` and `peers`.
defaults:
  - override /cv: shift

name: shift
datasets: [casino, comments_java, comments_python, value_eval, liar2, nber, stackoverflow_titles]
methods: [exact_encoder, exact_tagger, constant, svm_threshold, fasttext, encoder_logistic]
scenarios: [[1, 1], [10, 10], [10, 1], [1, 10], [0.5, 0.5]]
criteria: [
  ex_f1, ex_jaccard, ex_precision, ex_recall,
  ma_f1, ma_jaccard, ma_precision, ma_recall,
  mi_f1, mi_jaccard, mi_precision, mi_recall,
  precision_at_1, precision_at_3, precision_at_5, ndcg_at_1, ndcg_at_3, ndcg_at_5,
]
control: exact_encoder
