# @package _global_
# The paper's study with calibrated probabilities, on the datasets that a logistic base can afford.
defaults:
  - override /base: logistic

name: logistic
datasets: [birds, cal500, emotions, enron, flags, genbase, medical, miml_image, plantpseaac, scene, sf1, sf2, viruspseaac, wq, yeast]
cv:
  folds: 3
