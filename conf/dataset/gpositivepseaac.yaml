domain: bioinformatics
family: gpositivepseaac
credit: >-
  J. Xu, J. Liu, J. Yin, C. Sun, "A multi-label feature extraction algorithm via maximizing feature
  variance and feature-label dependence simultaneously", Knowledge-Based Systems 98:172-184, 2016;
  proteins collected by K.-C. Chou and H.-B. Shen.
licence: None stated for the data.
in_paper: 'no'
in_paper_evidence: Not known to be in the paper.
files:
  - path: gpositivepseaac/GpositivePseAAC.arff
    url: https://raw.githubusercontent.com/hxtruong6/pre-order-for-mlc/51e543c0a439dbc40ba474003873564dcfac4d4f/data/GpositivePseAAC.arff
    sha256: cb223d960bb04595de34fa98ba994a792d19b69f54d3deb9c1b6fcc731a1939a
    bytes: 942261
expected:
  n_samples: 519
  n_features: 440
  n_labels: 4
  cardinality: 1.0077
  distinct_label_sets: 7
