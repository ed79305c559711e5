# English political statements, by subject, from 2007 to 2023. Some subjects start late.
domain: raw text
family: liar2
credit: >-
  C. Xu, M.-T. Kechadi, LIAR2, 2024; from the work of professional fact-checkers.
licence: Apache-2.0 for the hosting repository; the statements are third parties' words
in_paper: 'no'
in_paper_evidence: Not known to be in the paper.
files:
  - path: liar2/valid.csv
    url: https://raw.githubusercontent.com/chengxuphd/liar2/c965a62ac3b58ec0abfd431c701cf6499e80c387/liar2/valid.csv
    sha256: b95d92b004f57e5771f60c9dca911d711c10de75f31085f72aac094ed9697a9b
    bytes: 2376932
  - path: liar2/test.csv
    url: https://raw.githubusercontent.com/chengxuphd/liar2/c965a62ac3b58ec0abfd431c701cf6499e80c387/liar2/test.csv
    sha256: 93f31acb6795221f36d8e8050e9926b119b88464cad6f287e2269e77b33b1322
    bytes: 2384586
read:
  labels: subject
  tag_separator: ;
  text: [statement]
  time_column: date  # ignored below, so it orders the rows and is no feature
  ignore: [id, label, date, 'speaker*', state_info, '*_counts', context, justification]
drop_rows: [unlabelled]
expected:
  n_samples: 4550
  n_features: 1
  n_labels: 172
  cardinality: 2.1789
