# @package _global_
# The paper's study on a few small datasets.
name: quick
datasets: [emotions, flags, sf1, sf2, wq]
cv:
  folds: 5
