domain: text
family: tmc2007_500
credit: >-
  A. N. Srivastava, B. Zane-Ulman, "Discovering recurring anomalies in text reports regarding
  complex space systems", IEEE Aerospace Conference 2005; the 500-word form is Mulan's.
licence: None stated for the data.
in_paper: 'no'
in_paper_evidence: Not known to be in the paper.
files:
  - path: tmc2007_500/tmc2007-500.arff
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/tmc2007/tmc2007-500.arff
    sha256: 3ea7e95dd80a78a3e7d521d77c3371bfef888da1d364b5a3bb71c7222ad7f013
    bytes: 4193699
  - path: tmc2007_500/tmc2007-500.xml
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/tmc2007/tmc2007-500.xml
    sha256: cb6a67c8ae72fd9b47d89f77aa5b7f6cafb4ba9c20b1124c65a95a3f2caec38d
    bytes: 783
expected:
  n_samples: 28596
  n_features: 500
  n_labels: 22
  cardinality: 2.1579
  distinct_label_sets: 1341
