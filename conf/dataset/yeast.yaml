domain: bioinformatics
family: yeast
credit: >-
  A. Elisseeff, J. Weston, "A kernel method for multi-labelled classification", NIPS 14, 681-687,
  2001.
licence: >-
  None stated for the data; the Mulan library in the same repository is GPL-3.0.
in_paper: inferred
in_paper_evidence: >-
  Reference [16] of the paper is the source of this data set and is not cited in the running text,
  so presumably in Table 2.
files:
  - path: yeast/yeast.arff
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/yeast/yeast.arff
    sha256: 55c07a3b6ff885ae338fb6987a1d57f55572b29809922c2822c4885c61230dd7
    bytes: 2416688
  - path: yeast/yeast.xml
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/yeast/yeast.xml
    sha256: c3056cc26444b5158b1588d1b73bec9c45429e10f0957ad085903423cb81f247
    bytes: 526
embedded:
  package: river
  path: datasets/yeast.csv.gz
  labels: -14
expected:
  n_samples: 2417
  n_features: 103
  n_labels: 14
  cardinality: 4.2371
  distinct_label_sets: 198
