domain: bioinformatics
family: viruspseaac
credit: >-
  J. Xu, J. Liu, J. Yin, C. Sun, "A multi-label feature extraction algorithm via maximizing feature
  variance and feature-label dependence simultaneously", Knowledge-Based Systems 98:172-184, 2016;
  proteins collected by K.-C. Chou and H.-B. Shen.
licence: None stated for the data.
in_paper: stand-in
in_paper_evidence: >-
  Stands in for one of the paper's two multi-instance protein sets, which are not identified.
files:
  - path: viruspseaac/VirusPseAAC.arff
    url: https://raw.githubusercontent.com/hxtruong6/pre-order-for-mlc/51e543c0a439dbc40ba474003873564dcfac4d4f/data/VirusPseAAC.arff
    sha256: 53aaf87085574763040913af7e9f833ecd1f2689d7cf3d2a2e0438f87c59d34d
    bytes: 379241
expected:
  n_samples: 207
  n_features: 440
  n_labels: 6
  cardinality: 1.2174
  distinct_label_sets: 17
