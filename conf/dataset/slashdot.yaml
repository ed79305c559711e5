domain: text
family: slashdot
credit: >-
  J. Read, B. Pfahringer, G. Holmes, E. Frank, "Classifier chains for multi-label classification",
  Machine Learning 85:333-359, 2011; stories and subjects by Slashdot. R form by F. Charte and D.
  Charte (mldr.datasets).
licence: None stated for the data.
in_paper: 'no'
in_paper_evidence: Not known to be in the paper.
files:
  - path: slashdot/slashdot.rda
    url: https://raw.githubusercontent.com/fcharte/mldr.datasets/e65c9f8935ea8ad2683a678340000c8fb42e14c7/data/slashdot.rda
    sha256: e0a45893e58646306504ac5e767391e7a466991abacbdeb368150f283abe8df0
    bytes: 108288
expected:
  n_samples: 3782
  n_features: 1079
  n_labels: 22
  cardinality: 1.1809
  distinct_label_sets: 156
