domain: text
family: rcv1
credit: >-
  D. D. Lewis, Y. Yang, T. G. Rose, F. Li, "RCV1: a new benchmark collection for text categorization
  research", JMLR 5:361-397, 2004; stories and topic codes by Reuters. R form by F. Charte and
  D. Charte (mldr.datasets).
licence: >-
  None stated for the data itself; the mldr.datasets package that holds it is LGPL (>= 3).
in_paper: named
in_paper_evidence: >-
  Named as Rcv1subsetX; that all five were used is inferred from the count of seven text sets.
files:
  - path: rcv1subset2/rcv1sub2.rda
    url: https://raw.githubusercontent.com/fcharte/mldr.datasets/1d02ce80e19a789a23228383be4fbf1e9f46ee7f/additional-data/rcv1sub2.rda
    sha256: 747c2c791de146f726085574ebfa546b8bfccea3765d7e6e85ed815667668c09
    bytes: 3887436
preprocessing:
  min_document_frequency: 50
expected:
  n_samples: 6000
  n_features: 47236
  n_labels: 101
  cardinality: 2.6342
  distinct_label_sets: 954
