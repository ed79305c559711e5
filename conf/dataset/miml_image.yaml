domain: image
family: miml_image
credit: >-
  Z.-H. Zhou, M.-L. Zhang, "Multi-instance multi-label learning with application to scene classification",
  NIPS 19, 2007. ARFF form by the KDIS group, University of Cordoba (MIML library).
licence: >-
  None stated for the data; the MIML library in the same repository is GPL-3.0.
in_paper: inferred
in_paper_evidence: >-
  The paper cites the source of this set [61] where it says that it used multi-instance sets.
files:
  - path: miml_image/miml_03_data.arff
    url: https://raw.githubusercontent.com/kdis-lab/MIML/571061bc699421af30782bd205fda5c10edcd125/data/miml_03_data.arff
    sha256: 54f216425712b51a52f3e09a0be6ffaddddbc47e0406395f1e9ca288f4f5fd1b
    bytes: 1516189
  - path: miml_image/miml_03_data.xml
    url: https://raw.githubusercontent.com/kdis-lab/MIML/571061bc699421af30782bd205fda5c10edcd125/data/miml_03_data.xml
    sha256: 13dfbb670c7edd67f66ed94f061cc1280f35fb64ee167988a5be446de0d25371
    bytes: 251
preprocessing:
  mds_dimensions: 50
expected:
  n_samples: 2000
  n_features: 15
  n_labels: 5
  cardinality: 1.236
  distinct_label_sets: 20
