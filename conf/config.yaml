# Every key can be set on the command line: tverskyml run seed=1 cv.folds=5
defaults:
  - _self_
  - base: naive_bayes
  - cv: kfold
  - launcher: local
  - experiment: paper

name: study
output: results/${name}

datasets: []  # names from `tverskyml datasets`, or files
preprocessing: {}  # changes to that of the named datasets
methods: [proposed, dembczynski, jansche, pillai, ssvm, br]  # files in method/
method_configs: {}  # changes to those files, by method
scenarios: [[1, 1], [10, 10], [10, 1], [1, 10]]  # pairs of gamma and delta
rank_loss: false  # also score the ranking of labels, where a method gives one
seed: 0
strict: false  # true makes a dataset that cannot be had an error

# Columns of your own files
labels: null
id_column: null
group_column: null
categorical: null  # those whose numbers stand for categories

# The report
report: true  # false stops after scores.csv
control: proposed  # compared with each other method; the first method if it is not run
alpha: 0.05

n_jobs: -1  # worker processes; -1 is one for each core
