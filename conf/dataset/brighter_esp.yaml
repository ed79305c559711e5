# Spanish social media.
domain: raw text
language: es
family: brighter_esp
credit: >-
  S. H. Muhammad et al., "BRIGHTER", 2025; the data of SemEval-2025 Task 11, track A.
licence: CC BY 4.0
in_paper: 'no'
in_paper_evidence: Not known to be in the paper.
files:
  - path: brighter_esp/train.csv
    url: https://raw.githubusercontent.com/emotion-analysis-project/SemEval2025-Task11/513a7e8bef7ef6370ac416ced97efba338c47c97/task-dataset/semeval-2025-task11-dataset/track_a/train/esp.csv
    sha256: 136e5a49e3fd0f270e40985b66c7c804cca649888a606ce47d0536082ea412d7
    bytes: 185940
  - path: brighter_esp/dev.csv
    url: https://raw.githubusercontent.com/emotion-analysis-project/SemEval2025-Task11/513a7e8bef7ef6370ac416ced97efba338c47c97/task-dataset/semeval-2025-task11-dataset/track_a/dev/esp.csv
    sha256: 3bd2d0cabe03fcd09cc1fc4b39b2e9b554f5170fc7ac5415449bc4f55b8d0b41
    bytes: 17394
  - path: brighter_esp/test.csv
    url: https://raw.githubusercontent.com/emotion-analysis-project/SemEval2025-Task11/513a7e8bef7ef6370ac416ced97efba338c47c97/task-dataset/semeval-2025-task11-dataset/track_a/test/esp.csv
    sha256: e82f7295d0123fd2bfa420671005398a1305f7303c1719c65582a03d8750bd48
    bytes: 146942
read:
  labels: -6
  text: [text]
  ignore: [id]
  encoding: utf-8
expected:
  n_samples: 3875
  n_features: 1
  n_labels: 6
  cardinality: 1.4015
