# @package _global_
# The paper's study with calibrated probabilities.
defaults:
  - paper
  - override /base: logistic

name: logistic
cv:
  folds: 3
