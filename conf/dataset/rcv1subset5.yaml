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
  - path: rcv1subset5/rcv1sub5.rda
    url: https://raw.githubusercontent.com/fcharte/mldr.datasets/1d02ce80e19a789a23228383be4fbf1e9f46ee7f/additional-data/rcv1sub5.rda
    sha256: 1bfdd729eb4e459a9a410c364c2e441289856db50a3e42287808b432b6f2856d
    bytes: 3889244
preprocessing:
  min_document_frequency: 50
expected:
  n_samples: 6000
  n_features: 47235
  n_labels: 101
  cardinality: 2.6415
  distinct_label_sets: 946
