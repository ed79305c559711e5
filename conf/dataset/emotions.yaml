domain: audio
family: emotions
credit: >-
  K. Trohidis, G. Tsoumakas, G. Kalliris, I. Vlahavas, "Multi-label classification of music into
  emotions", ISMIR 2008, 325-330.
licence: >-
  None stated for the data; the Mulan library in the same repository is GPL-3.0.
in_paper: inferred
in_paper_evidence: >-
  Reference [47] of the paper is the source of this data set and is not cited in the running text,
  so presumably in Table 2.
files:
  - path: emotions/emotions.arff
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/emotions/emotions.arff
    sha256: 6f2f790047073d1293ac0872c0d55f2dc98b6177802fc96c6b66b309dfee1e4b
    bytes: 380476
  - path: emotions/emotions.xml
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/emotions/emotions.xml
    sha256: dbce8e6ccbbb2fcbfd9e9edbb230d7ed12692c6e13f59fdbc0161fa9b6cf2dc0
    bytes: 323
expected:
  n_samples: 593
  n_features: 72
  n_labels: 6
  cardinality: 1.8685
  distinct_label_sets: 27
