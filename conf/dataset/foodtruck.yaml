domain: recommendation
family: foodtruck
credit: >-
  A. Rivolli, L. C. Parker, A. C. P. L. F. de Carvalho, "Food truck recommendation using multi-label
  classification", EPIA 2017, 585-596.
licence: >-
  None stated for the data; the Mulan library in the same repository is GPL-3.0.
in_paper: 'no'
in_paper_evidence: Not known to be in the paper.
files:
  - path: foodtruck/foodtruck.arff
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/foodtruck/foodtruck.arff
    sha256: f69e028cd3427b009a2b3147d78e6c955bc43c9dc1434d23e589a206fa332be3
    bytes: 36991
  - path: foodtruck/foodtruck.xml
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/foodtruck/foodtruck.xml
    sha256: a018e2a20480ef0c90c588ecc0bc4912f272a091fc26b00482377338e48b0c0d
    bytes: 527
expected:
  n_samples: 407
  n_features: 21
  n_labels: 12
  cardinality: 2.2899
  distinct_label_sets: 116
