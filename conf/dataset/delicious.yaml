domain: text
family: delicious
credit: >-
  G. Tsoumakas, I. Katakis, I. Vlahavas, "Effective and efficient multilabel classification in
  domains with large number of labels", ECML/PKDD 2008 Workshop on Mining Multidimensional Data;
  tags by del.icio.us users.
licence: None stated for the data.
in_paper: 'no'
in_paper_evidence: Not known to be in the paper.
files:
  - path: delicious/delicious.arff
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/delicious/delicious.arff
    sha256: b944de0bca910050c11d97eed57d17b073110ea3646a587f3d15d127cf581aab
    bytes: 3773732
  - path: delicious/delicious.xml
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/delicious/delicious.xml
    sha256: 4e0c0f93c7d86a39b9fca4aaefaa00e9428f2c80277732dfbf03ca48e2c14da2
    bytes: 34303
expected:
  n_samples: 16105
  n_features: 500
  n_labels: 983
  cardinality: 19.02
  distinct_label_sets: 15806
