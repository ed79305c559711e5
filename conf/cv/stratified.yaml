# Iterative stratification: every fold gets its share of each label.
defaults:
  - kfold
  - _self_

kind: stratified
