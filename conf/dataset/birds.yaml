domain: audio
family: birds
credit: >-
  F. Briggs et al., "The 9th annual MLSP competition: new methods for acoustic classification
  of multiple simultaneous bird species in a noisy environment", IEEE MLSP 2013.
licence: >-
  None stated for the data; the Mulan library in the same repository is GPL-3.0.
in_paper: inferred
in_paper_evidence: >-
  The paper has three audio sets and lists Briggs et al. 2012 [5]. That article describes an earlier
  multi-instance bird set, so the paper may have used that one instead.
files:
  - path: birds/birds-train.arff
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/birds/birds-train.arff
    sha256: 8f215db6ee163149901e753977f631ba8bea0e0e8e1abc42b234414822f8ae36
    bytes: 539367
  - path: birds/birds-test.arff
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/birds/birds-test.arff
    sha256: 51ba6326d65ccdd7c755b6461280eb6d2769c7f59d8e12fd4250f91e6ca28326
    bytes: 540883
  - path: birds/birds.xml
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/birds/birds.xml
    sha256: 0f4ea547b2b3d538c8402662daf689e0d4520cc8b4f5ba113c2e7c01700f010f
    bytes: 889
expected:
  n_samples: 645
  n_features: 260
  n_labels: 19
  cardinality: 1.014
  distinct_label_sets: 133
