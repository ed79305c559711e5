# @package _global_
# Hundreds to thousands of labels, with a long tail. It needs the extra `peers`.
defaults:
  - override /cv: holdout

name: many_labels
datasets: [bibtex, corel5k, delicious, makupalat, stackex_chess, stackoverflow_titles]
methods: [exact_tagger, constant, svm_threshold, omikuji, napkinxc]
scenarios: [[1, 1], [10, 10], [10, 1], [1, 10], [0.5, 0.5]]
criteria: [
  ex_f1, ex_jaccard, ex_precision, ex_recall,
  ma_f1, ma_jaccard, ma_precision, ma_recall,
  mi_f1, mi_jaccard, mi_precision, mi_recall,
  precision_at_1, precision_at_3, precision_at_5, recall_at_1, recall_at_3, recall_at_5,
  ndcg_at_1, ndcg_at_3, ndcg_at_5, psp_at_1, psp_at_3, psp_at_5,
]
control: exact_tagger
