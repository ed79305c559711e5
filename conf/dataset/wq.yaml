domain: environment
family: wq
credit: >-
  S. Dzeroski, D. Demsar, J. Grbovic, "Predicting chemical parameters of river water quality from
  bioindicator data", Applied Intelligence 13(1):7-17, 2000.
licence: >-
  None stated for the data; the Mulan library in the same repository is GPL-3.0.
in_paper: named
in_paper_evidence: Named as Water-quality.
files:
  - path: wq/wq.arff
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-target/wq.arff
    sha256: 4a0906b4a51bf52c986790ddaf261ba51faa3da9cffe823badabd88d38d252fe
    bytes: 316219
labels: -14
preprocessing:
  target_threshold: 0
expected:
  n_samples: 1060
  n_features: 16
  n_labels: 14
  cardinality: 5.0726
  distinct_label_sets: 825
