domain: image
family: scene
credit: >-
  M. R. Boutell, J. Luo, X. Shen, C. M. Brown, "Learning multi-label scene classification", Pattern
  Recognition 37(9):1757-1771, 2004.
licence: >-
  None stated for the data; the Mulan library in the same repository is GPL-3.0.
in_paper: inferred
in_paper_evidence: The paper has six image sets and cites the source of this one [4].
files:
  - path: scene/scene-train.arff
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/scene/scene-train.arff
    sha256: b53ba93bdf412de922e3960389bcee24744fa3e872ce610511fc1d750888b64d
    bytes: 3127968
  - path: scene/scene-test.arff
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/scene/scene-test.arff
    sha256: ea38d20296b3ff7e220f477a3b802a9bcb2d768881fe6ee163efbc97ea527a42
    bytes: 3090742
  - path: scene/scene.xml
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/scene/scene.xml
    sha256: 55d8b247b949ad5c52e5a73d8c6775ec6e5469ce9682465b45b333b68ee4bcc5
    bytes: 285
expected:
  n_samples: 2407
  n_features: 294
  n_labels: 6
  cardinality: 1.074
  distinct_label_sets: 15
