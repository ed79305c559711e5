domain: audio
family: cal500
credit: >-
  D. Turnbull, L. Barrington, D. Torres, G. Lanckriet, "Semantic annotation and retrieval of music
  and sound effects", IEEE TASLP 16(2):467-476, 2008.
licence: >-
  None stated for the data; the Mulan library in the same repository is GPL-3.0.
in_paper: inferred
in_paper_evidence: >-
  Reference [52] of the paper is the source of this data set and is not cited in the running text,
  so presumably in Table 2.
files:
  - path: cal500/cal500.arff
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/cal500/cal500.arff
    sha256: cfe6097ba5fd6e8584e54911ab9783dcab34e898446b7c9370c71d477eae56d3
    bytes: 492857
  - path: cal500/cal500.xml
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/cal500/cal500.xml
    sha256: 877e128531268d7661faa3e44f7bb43cbcda829c0895e49879168775b192728c
    bytes: 7901
expected:
  n_samples: 502
  n_features: 68
  n_labels: 174
  cardinality: 26.0438
  distinct_label_sets: 502
