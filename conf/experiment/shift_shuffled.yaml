# @package _global_
# The rows of each fold of `shift`, dealt at random. Its report shows how far that flatters.
defaults:
  - shift
  - _self_

name: shift_shuffled
cv:
  shuffled: true
