domain: audio
family: miml_birds
credit: >-
  F. Briggs et al., "The 9th annual MLSP competition: new methods for acoustic classification
  of multiple simultaneous bird species in a noisy environment", IEEE MLSP 2013. ARFF form by
  the KDIS group, University of Cordoba (MIML library).
licence: >-
  None stated for the data; the MIML library in the same repository is GPL-3.0.
in_paper: 'no'
in_paper_evidence: >-
  A relative of the set in reference [5], with the 19 species of the 2013 competition.
files:
  - path: miml_birds/miml_birds.arff
    url: https://raw.githubusercontent.com/kdis-lab/MIML/f0e7525becd11e7d3c3d9f5893f06ab11e2063d5/dist/data/miml_birds.arff
    sha256: 9d1745ee3085713d0ee7c5bb66f6817774cc04f44d4f372ddb27366517bff17c
    bytes: 735908
  - path: miml_birds/miml_birds.xml
    url: https://raw.githubusercontent.com/kdis-lab/MIML/f0e7525becd11e7d3c3d9f5893f06ab11e2063d5/dist/data/miml_birds.xml
    sha256: 6ed955862c45ddc280ba2d94379cb8003ccd13e675aff06126985673adfde952
    bytes: 576
preprocessing:
  mds_dimensions: 50
expected:
  n_samples: 257
  n_features: 38
  n_labels: 19
  cardinality: 2.0661
  distinct_label_sets: 120
