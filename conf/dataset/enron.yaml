domain: text
family: enron
credit: >-
  Labelled by the UC Berkeley Enron Email Analysis Project (A. Fiore, J. Heer, M. Hearst and students),
  http://bailando.sims.berkeley.edu/enron_email.html; features by J. Read, B. Pfahringer, G. Holmes,
  "Multi-label classification using ensembles of pruned sets", ICDM 2008.
licence: >-
  None stated for the data; the Mulan library in the same repository is GPL-3.0.
in_paper: inferred
in_paper_evidence: >-
  Reference [17] of the paper is the source of this data set and is not cited in the running text,
  so presumably in Table 2.
files:
  - path: enron/enron.arff
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/enron/enron.arff
    sha256: d0889ef0576d4e7b5ec0df3b3e4760e476ac11a6e7d7ddeee4c4a34470dedf97
    bytes: 906705
  - path: enron/enron.xml
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/enron/enron.xml
    sha256: ed40c92d7f613eed51714912cab10dddc4ce456262137d8fef230d44c7f4457b
    bytes: 1604
expected:
  n_samples: 1702
  n_features: 1001
  n_labels: 53
  cardinality: 3.3784
  distinct_label_sets: 753
