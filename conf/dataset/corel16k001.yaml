domain: image
family: corel16k
credit: >-
  K. Barnard, P. Duygulu, D. Forsyth, N. de Freitas, D. M. Blei, M. I. Jordan, "Matching words
  and pictures", JMLR 3:1107-1135, 2003. R form by F. Charte and D. Charte (mldr.datasets).
licence: >-
  None stated for the data itself; the mldr.datasets package that holds it is LGPL (>= 3).
in_paper: inferred
in_paper_evidence: >-
  Reference [2] of the paper is the source of this data set and is not cited in the running text,
  so presumably in Table 2. Which of the ten samples were used, and how many, is a guess: three
  fill the count of six image sets.
files:
  - path: corel16k001/corel16k001.rda
    url: https://raw.githubusercontent.com/fcharte/mldr.datasets/1d02ce80e19a789a23228383be4fbf1e9f46ee7f/additional-data/corel16k001.rda
    sha256: 7a02e212436d8b6562dff5a1e30ad472d6b1b357e850fae9f31f4d6f110501f1
    bytes: 409824
expected:
  n_samples: 13766
  n_features: 500
  n_labels: 153
  cardinality: 2.8587
  distinct_label_sets: 4803
