domain: bioinformatics
family: plantpseaac
credit: >-
  J. Xu, J. Liu, J. Yin, C. Sun, "A multi-label feature extraction algorithm via maximizing feature
  variance and feature-label dependence simultaneously", Knowledge-Based Systems 98:172-184, 2016;
  proteins collected by K.-C. Chou and H.-B. Shen.
licence: None stated for the data.
in_paper: stand-in
in_paper_evidence: >-
  Stands in for one of the paper's two multi-instance protein sets, which are not identified.
files:
  - path: plantpseaac/PlantPseAAC.arff
    url: https://raw.githubusercontent.com/hxtruong6/pre-order-for-mlc/51e543c0a439dbc40ba474003873564dcfac4d4f/data/PlantPseAAC.arff
    sha256: 50d1a08e8c27fbff0d536f096f6ab644a023ce44ca35a3e2b69d9a87cd32e4c7
    bytes: 1802167
expected:
  n_samples: 978
  n_features: 440
  n_labels: 12
  cardinality: 1.0787
  distinct_label_sets: 32
