domain: text
family: langlog
credit: >-
  J. Read, "Scalable multi-label classification", PhD thesis, University of Waikato, 2010; posts and
  categories by the Language Log blog.
licence: None stated for the data.
in_paper: 'no'
in_paper_evidence: Not known to be in the paper.
files:
  - path: langlog/Langlog.arff
    url: https://raw.githubusercontent.com/JiaxuanGood/EML2/27c28e242815f6a2a7b2169404bd990cfe98236a/data/Langlog.arff
    sha256: 8ded3c6783708f42ea2cc5c3259557e33f9436296ea1e473915d2079bf801500
    bytes: 1693739
  - path: langlog/Langlog.xml
    url: https://raw.githubusercontent.com/JiaxuanGood/EML2/27c28e242815f6a2a7b2169404bd990cfe98236a/data/Langlog.xml
    sha256: 3e55c75ea1bd4ba66805d9f91925625ec0d9b25eaca34433ec98c736a5844ef2
    bytes: 2368
expected:
  n_samples: 1460
  n_features: 1004
  n_labels: 75
  cardinality: 1.1801
  distinct_label_sets: 304
