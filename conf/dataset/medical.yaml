domain: text
family: medical
credit: >-
  J. P. Pestian, C. Brew, P. Matykiewicz, D. J. Hovermale, N. Johnson, K. B. Cohen, W. Duch, "A
  shared task involving multi-label classification of clinical free text", BioNLP 2007.
licence: >-
  None stated for the data; the Mulan library in the same repository is GPL-3.0.
in_paper: inferred
in_paper_evidence: >-
  Reference [36] of the paper is the source of this data set and is not cited in the running text,
  so presumably in Table 2.
files:
  - path: medical/medical.arff
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/medical/medical.arff
    sha256: ad0630a9a409ed0023c3bb56a0be7610b635c1ca185c6035e3b198b01167aac4
    bytes: 129626
  - path: medical/medical.xml
    url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/medical/medical.xml
    sha256: 51fa9d5c09e48caff3f0a0c75db1c9aa85944f8e35451f3ad8bd56fc422286ce
    bytes: 1818
expected:
  n_samples: 978
  n_features: 1449
  n_labels: 45
  cardinality: 1.2454
  distinct_label_sets: 94
