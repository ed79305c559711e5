domain: text
family: stackex_chess
credit: >-
  F. Charte, A. J. Rivera, M. J. del Jesus, F. Herrera, "QUINTA: a question tagging assistant to
  improve the answering ratio in electronic forums", EUROCON 2015; tags by Stack Exchange users.
licence: None stated for the data.
in_paper: 'no'
in_paper_evidence: Not known to be in the paper.
files:
  - path: stackex_chess/stackex_chess.rda
    url: https://raw.githubusercontent.com/fcharte/mldr.datasets/e65c9f8935ea8ad2683a678340000c8fb42e14c7/data/stackex_chess.rda
    sha256: 4bce3c3c8f7999ab426c6854d385d8385d4cdf7fe3d259a04e1dc7d78d477e0b
    bytes: 100868
expected:
  n_samples: 1675
  n_features: 585
  n_labels: 227
  cardinality: 2.4113
  distinct_label_sets: 1078
