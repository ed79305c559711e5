# It has RCV1's 103 topic codes and 6,000 rows, so it counts in that family.
domain: text
family: rcv1
credit: >-
  J. Read, "Scalable multi-label classification", PhD thesis, University of Waikato, 2010; stories
  and topic codes by Reuters. R form by F. Charte and D. Charte (mldr.datasets).
licence: None stated for the data.
in_paper: 'no'
in_paper_evidence: Not known to be in the paper.
files:
  - path: reutersk500/reutersk500.rda
    url: https://raw.githubusercontent.com/fcharte/mldr.datasets/79459b078c40eea2510700fba4ed3323e8b3f5b7/additional-data/reutersk500.rda
    sha256: 2c6945c68903c2b8dbc4596d79eeb4a73d03b67a1d2c94bc71daa60bf91abb19
    bytes: 334340
expected:
  n_samples: 6000
  n_features: 500
  n_labels: 103
  cardinality: 1.4622
  distinct_label_sets: 811
