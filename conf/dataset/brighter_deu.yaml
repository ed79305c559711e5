# German social media.
domain: raw text
language: de
family: brighter_deu
credit: >-
  S. H. Muhammad et al., "BRIGHTER", 2025; the data of SemEval-2025 Task 11, track A.
licence: CC BY 4.0
in_paper: 'no'
in_paper_evidence: Not known to be in the paper.
files:
  - path: brighter_deu/train.csv
    url: https://raw.githubusercontent.com/emotion-analysis-project/SemEval2025-Task11/513a7e8bef7ef6370ac416ced97efba338c47c97/task-dataset/semeval-2025-task11-dataset/track_a/train/deu.csv
    sha256: e0006e837a74afcc46f12c877442e4823a0de6a396afa37b7949487e2940b295
    bytes: 680115
  - path: brighter_deu/dev.csv
    url: https://raw.githubusercontent.com/emotion-analysis-project/SemEval2025-Task11/513a7e8bef7ef6370ac416ced97efba338c47c97/task-dataset/semeval-2025-task11-dataset/track_a/dev/deu.csv
    sha256: cd0371398dbc7a08075d8cbabbf253b802975100d536106ee5ed6da4c50ffb9c
    bytes: 52568
  - path: brighter_deu/test.csv
    url: https://raw.githubusercontent.com/emotion-analysis-project/SemEval2025-Task11/513a7e8bef7ef6370ac416ced97efba338c47c97/task-dataset/semeval-2025-task11-dataset/track_a/test/deu.csv
    sha256: 40d5314ab90d20927a20d713db6231af137be21e9c29562005607d0939e95ecf
    bytes: 690574
read:
  labels: -6
  text: [text]
  ignore: [id]
  encoding: utf-8
expected:
  n_samples: 5407
  n_features: 1
  n_labels: 6
  cardinality: 1.1812
