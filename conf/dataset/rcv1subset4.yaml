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
  - path: rcv1subset4/rcv1sub4.rda
    url: https://raw.githubusercontent.com/fcharte/mldr.datasets/1d02ce80e19a789a23228383be4fbf1e9f46ee7f/additional-data/rcv1sub4.rda
    sha256: 3c6ce9e6ece53228e3b4330fc13d787e3eb052641623b05b8c44a0a2087336ca
    bytes: 3882768
preprocessing:
  min_document_frequency: 50
expected:
  n_samples: 6000
  n_features: 47229
  n_labels: 101
  cardinality: 2.4837
  distinct_label_sets: 816
