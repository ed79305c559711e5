# @package _global_
# TverskyClassifier against the paper's six methods and against what practitioners use.
defaults:
  - paper

name: beyond
control: exact
methods: [exact, proposed, dembczynski, jansche, pillai, ssvm, br, forest_threshold, logistic_threshold, forest_powerset, chain]
cv:
  folds: 3
