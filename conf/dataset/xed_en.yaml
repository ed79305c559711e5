# English film subtitles.
domain: raw text
family: xed_en
credit: >-
  E. Öhman, M. Pàmies, K. Kajava, J. Tiedemann, "XED", COLING 2020.
licence: CC BY 4.0
in_paper: 'no'
in_paper_evidence: Not known to be in the paper.
files:
  - path: xed_en/en-annotated.tsv
    url: https://raw.githubusercontent.com/Helsinki-NLP/XED/76666d251f147cf518071bef4f8415dab6b96115/AnnotatedData/en-annotated.tsv
    sha256: 26ac0254fbdb8b09cf2b00d44041d9084ece31bd200ae7c0e0662fbd8b037d98
    bytes: 783663
read:
  columns: [text, emotions]
  labels: emotions
  tag_separator: ','
  text: [text]
  encoding: utf-8
label_names:  # the tags count from 1, and `tag_names` would count from 0
  1: anger
  2: anticipation
  3: disgust
  4: fear
  5: joy
  6: sadness
  7: surprise
  8: trust
expected:
  n_samples: 17528
  n_features: 1
  n_labels: 8
  cardinality: 1.2792
