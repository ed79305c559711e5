domain: medicine
family: chd_49
credit: >-
  H. Shao, G.-Z. Li, G.-P. Liu, Y.-Q. Wang, "Symptom selection for multi-label data of inquiry
  diagnosis in traditional Chinese medicine", Science China Information Sciences 56(5), 2013.
licence: None stated for the data.
in_paper: 'no'
in_paper_evidence: Not known to be in the paper.
files:
  - path: chd_49/CHD_49.arff
    url: https://raw.githubusercontent.com/JiaxuanGood/EML2/27c28e242815f6a2a7b2169404bd990cfe98236a/data/CHD_49.arff
    sha256: 367ef2e5d3aeb0c4044f3193f5f6e637007af6656abc3cc92d36b93ad0d4ae48
    bytes: 79465
  - path: chd_49/CHD_49.xml
    url: https://raw.githubusercontent.com/JiaxuanGood/EML2/27c28e242815f6a2a7b2169404bd990cfe98236a/data/CHD_49.xml
    sha256: 5fbf7b5173a5e3cc0f5415fb276eb92fa9155000ebe2371ea8da0378b337a1cc
    bytes: 248
expected:
  n_samples: 555
  n_features: 49
  n_labels: 6
  cardinality: 2.5802
  distinct_label_sets: 34
