# English tweets.
domain: raw text
family: semeval2018_ec
credit: >-
  S. Mohammad, F. Bravo-Marquez, M. Salameh, S. Kiritchenko, "SemEval-2018 Task 1: Affect in
  Tweets", 2018.
licence: None stated for the data in this copy.
in_paper: 'no'
in_paper_evidence: Not known to be in the paper.
files:
  - path: semeval2018_ec/E-c-En-train.txt
    url: https://raw.githubusercontent.com/cbaziotis/ntua-slp-semeval2018/291038d032d9cc7604148345754958695eeb8f11/datasets/task1/E-c/E-c-En-train.txt
    sha256: 498893ef1ecc5698d44ba9fd815d3ee88278f24fc549b202ddf36a4452f96675
    bytes: 909855
  - path: semeval2018_ec/E-c-En-dev.txt
    url: https://raw.githubusercontent.com/cbaziotis/ntua-slp-semeval2018/291038d032d9cc7604148345754958695eeb8f11/datasets/task1/E-c/E-c-En-dev.txt
    sha256: 1124cf56bd255fadea9e734a13133a9bd2202022f6d8a0ea560f076d8562517f
    bytes: 117699
  - path: semeval2018_ec/E-c-En-test-gold.txt
    url: https://raw.githubusercontent.com/cbaziotis/ntua-slp-semeval2018/291038d032d9cc7604148345754958695eeb8f11/datasets/task1/E-c/E-c-En-test-gold.txt
    sha256: e2e1d2af0aeb381cd37c7c4fbbd833eed929cab610a7a027c80b8e4f7aa07df5
    bytes: 432259
read:
  labels: -11
  text: [Tweet]
  ignore: [ID]
  encoding: utf-8
expected:
  n_samples: 10983
  n_features: 1
  n_labels: 11
  cardinality: 2.3744
