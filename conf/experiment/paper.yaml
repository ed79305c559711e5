# @package _global_
# Trajdos and Kurzynski's study: 24 datasets, 6 methods, 4 scenarios, 10 folds.
name: paper
datasets:
  - birds
  - cal500
  - corel16k001
  - corel16k002
  - corel16k003
  - corel5k
  - emotions
  - enron
  - flags
  - genbase
  - medical
  - miml_image
  - plantpseaac
  - rcv1subset1
  - rcv1subset2
  - rcv1subset3
  - rcv1subset4
  - rcv1subset5
  - scene
  - sf1
  - sf2
  - viruspseaac
  - wq
  - yeast
