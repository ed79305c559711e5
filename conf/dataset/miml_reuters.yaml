domain: text
family: miml_reuters
credit: >-
  M.-L. Zhang, Z.-H. Zhou, "M3MIML: a maximum margin method for multi-instance multi-label learning",
  ICDM 2008; from Reuters-21578 (Reuters, Carnegie Group, D. D. Lewis). ARFF form by the KDIS
  group, University of Cordoba (MIML library).
licence: >-
  None stated for the data; the MIML library in the same repository is GPL-3.0.
in_paper: 'no'
in_paper_evidence: Not known to be in the paper.
files:
  - path: miml_reuters/miml_text_data.arff
    url: https://raw.githubusercontent.com/kdis-lab/MIML/571061bc699421af30782bd205fda5c10edcd125/data/miml_text_data.arff
    sha256: 2fa01ded03924c613bff32d70701177efad18bf4081e64ada6cc68d8e33fad25
    bytes: 3522691
  - path: miml_reuters/miml_text_data.xml
    url: https://raw.githubusercontent.com/kdis-lab/MIML/571061bc699421af30782bd205fda5c10edcd125/data/miml_text_data.xml
    sha256: fdaa63af4909c4abb2e011906e0a5e65828dfb5431d3ba99efa855ab7a2232bc
    bytes: 312
preprocessing:
  mds_dimensions: 50
expected:
  n_samples: 2000
  n_features: 243
  n_labels: 7
  cardinality: 1.154
  distinct_label_sets: 25
