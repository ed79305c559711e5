# @package _global_
# A standing benchmark: one dataset per family, and rivals that are tuned on training rows.
name: leaderboard
datasets:
  - bibtex
  - birds
  - cal500
  - chd_49
  - corel16k001
  - corel5k
  - emotions
  - enron
  - flags
  - foodtruck
  - genbase
  - gpositivepseaac
  - langlog
  - medical
  - miml_birds
  - miml_image
  - miml_reuters
  - ohsumed
  - plantpseaac
  - rcv1subset1
  - scene
  - sf1
  - sf2
  - slashdot
  - stackex_chess
  - tmc2007_500
  - viruspseaac
  - wq
  - yeast
methods:
  - exact
  - proposed
  - dembczynski
  - jansche
  - pillai
  - ssvm
  - br
  - proposed_logistic
  - dembczynski_logistic
  - jansche_logistic
  - logistic_threshold
  - forest_threshold
  - lightgbm_threshold
  - neural_threshold
  - forest_powerset
  - chain_ensemble
  - rakel_ensemble
  - mlknn
  - constant
  - logistic_decoded
  - kernel_threshold
  - average_threshold
  - exact_average
scenarios: [[1, 1], [10, 10], [10, 1], [1, 10], [0.5, 0.5]]
criteria: [
  ex_f1, ex_jaccard, ex_precision, ex_recall,
  ma_f1, ma_jaccard, ma_precision, ma_recall,
  mi_f1, mi_jaccard, mi_precision, mi_recall,
  ma_auc, mi_auc, average_precision, one_error, coverage, rank_loss,
]
control: exact
cv:
  folds: 3
