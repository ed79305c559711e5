domain: image
family: corel5k
credit: >-
  P. Duygulu, K. Barnard, N. de Freitas, D. Forsyth, "Object recognition as machine translation:
  learning a lexicon for a fixed image vocabulary", ECCV 2002, IV:97-112.
licence: >-
  None stated for the data; the Mulan library in the same repository is GPL-3.0.
in_paper: stand-in
in_paper_evidence: Stands in for mediamill, whose files could not be verified.
files:
  - path: corel5k/Corel5k-sparse.arff
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/corel5k/Corel5k-sparse.arff
    sha256: 12c06161d2367f919f6da912089a6c9180c115cfcefa37afacfdeb903930eb7e
    bytes: 377579
  - path: corel5k/Corel5k.xml
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/corel5k/Corel5k.xml
    sha256: 54ef6a6ccb7ca9b77524052b34b306d5d501661a5609b9d1cc7085b2b597679d
    bytes: 11222
expected:
  n_samples: 5000
  n_features: 499
  n_labels: 374
  cardinality: 3.522
  distinct_label_sets: 3175
