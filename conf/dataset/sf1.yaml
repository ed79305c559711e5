domain: astronomy
family: sf1
credit: >-
  G. Bradshaw (UCI Solar Flare, 1989); multi-target form by E. Spyromitros-Xioufis, G. Tsoumakas,
  W. Groves, I. Vlahavas, "Multi-target regression via input space expansion: treating targets
  as inputs", Machine Learning 104:55-98, 2016.
licence: >-
  None stated for the data; the Mulan library in the same repository is GPL-3.0.
in_paper: named
in_paper_evidence: Named as Solar_flare1.
files:
  - path: sf1/sf1.arff
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-target/sf1.arff
    sha256: 8f78e64aca64f7c0c7ba4d9b2f114feb2a6f72e6116e87d7dab94e7cab426d93
    bytes: 12732
labels: -3
preprocessing:
  target_threshold: 0
expected:
  n_samples: 323
  n_features: 10
  n_labels: 3
  cardinality: 0.2322
  distinct_label_sets: 8
