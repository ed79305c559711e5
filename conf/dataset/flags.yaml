domain: image
family: flags
credit: >-
  R. S. Forsyth (UCI Flags, from the Collins Gem Guide to Flags, 1986); multi-label form by E.
  C. Goncalves, A. Plastino, A. A. Freitas, "A genetic algorithm for optimizing the label ordering
  in multi-label classifier chains", ICTAI 2013.
licence: >-
  None stated for the data; the Mulan library in the same repository is GPL-3.0.
in_paper: inferred
in_paper_evidence: >-
  Reference [21] of the paper is the source of this data set and is not cited in the running text,
  so presumably in Table 2.
files:
  - path: flags/flags.arff
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/flags/flags.arff
    sha256: d3ed8b5683f1b27e68069aad2c29388bb57d4caa5041b559e646cc3854a0cd1e
    bytes: 11281
  - path: flags/flags.xml
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/flags/flags.xml
    sha256: 7c9ed21a91b716b91f811323e20ee5a260ea2da62a5edcfeb1b91ec855a48f17
    bytes: 304
expected:
  n_samples: 194
  n_features: 19
  n_labels: 7
  cardinality: 3.3918
  distinct_label_sets: 54
