domain: text
family: ohsumed
credit: >-
  T. Joachims, "Text categorization with support vector machines: learning with many relevant
  features", ECML 1998; subject headings by the US National Library of Medicine's indexers. R form
  by F. Charte and D. Charte (mldr.datasets).
licence: None stated for the data.
in_paper: 'no'
in_paper_evidence: Not known to be in the paper.
files:
  - path: ohsumed/ohsumed.rda
    url: https://raw.githubusercontent.com/fcharte/mldr.datasets/858db5acfc273ba8c7065fbe192802e278a82b66/additional-data/ohsumed.rda
    sha256: 5cc43e853635eac5aad6371310710e60aa126c24c46ef19946e90797dd8886f6
    bytes: 997472
expected:
  n_samples: 13929
  n_features: 1002
  n_labels: 23
  cardinality: 1.6631
  distinct_label_sets: 1147
