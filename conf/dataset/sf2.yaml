domain: astronomy
family: sf2
credit: >-
  G. Bradshaw (UCI Solar Flare, 1989); multi-target form by E. Spyromitros-Xioufis, G. Tsoumakas,
  W. Groves, I. Vlahavas, "Multi-target regression via input space expansion: treating targets
  as inputs", Machine Learning 104:55-98, 2016.
licence: >-
  None stated for the data; the Mulan library in the same repository is GPL-3.0.
in_paper: named
in_paper_evidence: Named as Solar_flare2.
files:
  - path: sf2/sf2.arff
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-target/sf2.arff
    sha256: 2c1ac60f3e612b0e0bc9884ffe98a205ce07ca83f3f89c019220fde350396795
    bytes: 40966
labels: -3
embedded:
  package: river
  path: datasets/solar-flare.csv.zip
  labels: -3
  nominal: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
  columns: [mod_zurich_class, largest_spot_size, spot_distribution, activity, evolution, previous_day_activity,
    hist_complex, become_hist_complex, area, area_largest, c-class, m-class, x-class]
preprocessing:
  target_threshold: 0
expected:
  n_samples: 1066
  n_features: 10
  n_labels: 3
  cardinality: 0.2092
  distinct_label_sets: 7
