domain: synthetic
family: synthetic_dependent
credit: >-
  A reconstruction of a problem in K. Dembczyński's 2013 slides on label dependence, which print
  results but no generator.
licence: BSD-3-Clause, as this package.
in_paper: 'no'
in_paper_evidence: From the slides, not the paper.
generator:
  problem: dependent
  n_samples: 10000
  seed: 0
expected:
  n_samples: 10000
  n_features: 1
  n_labels: 3
