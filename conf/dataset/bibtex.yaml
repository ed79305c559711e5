domain: text
family: bibtex
credit: >-
  I. Katakis, G. Tsoumakas, I. Vlahavas, "Multilabel text classification for automated tag suggestion",
  ECML/PKDD 2008 Discovery Challenge; tags by BibSonomy users.
licence: >-
  None stated for the data; the Mulan library in the same repository is GPL-3.0.
in_paper: 'no'
in_paper_evidence: Not known to be in the paper.
files:
  - path: bibtex/bibtex.arff
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/bibtex/bibtex.arff
    sha256: a282a6d1fb3cdaf39bde3f81cd4e6079850a7a538a6bc44f8b4ed95dfe1e5014
    bytes: 3457832
  - path: bibtex/bibtex.xml
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/bibtex/bibtex.xml
    sha256: 08fe20013c1e75dcf1888c185f5187c95e76495b8518ce289b4d3afce38d1232
    bytes: 5880
expected:
  n_samples: 7395
  n_features: 1836
  n_labels: 159
  cardinality: 2.4019
  distinct_label_sets: 2856
