domain: bioinformatics
family: genbase
credit: >-
  S. Diplaris, G. Tsoumakas, P. A. Mitkas, I. Vlahavas, "Protein classification with multiple
  algorithms", PCI 2005, 448-456.
licence: >-
  None stated for the data; the Mulan library in the same repository is GPL-3.0.
in_paper: inferred
in_paper_evidence: >-
  Reference [13] of the paper is the source of this data set and is not cited in the running text,
  so presumably in Table 2.
files:
  - path: genbase/genbase.arff
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/genbase/genbase.arff
    sha256: cb23052a49191e36e9a59cd661e97d79bed2e3f2583030a206692b57bf1e3671
    bytes: 3238276
  - path: genbase/genbase.xml
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/genbase/genbase.xml
    sha256: 198e8a1d7070e9603119e02e626cedc589db7577339b307b06f5192047b69eb9
    bytes: 992
preprocessing:
  drop: [protein]
expected:
  n_samples: 662
  n_features: 1186
  n_labels: 27
  cardinality: 1.2523
  distinct_label_sets: 32
