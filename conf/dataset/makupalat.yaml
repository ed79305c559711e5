# Finnish descriptions of web links, with library classes whose names are URIs.
domain: raw text
language: fi
family: makupalat
credit: >-
  The Makupalat collection, classified by Finnish public libraries; the
  National Library of Finland's Annif corpora.
licence: None stated for this corpus
in_paper: 'no'
in_paper_evidence: Not known to be in the paper.
files:
  - path: makupalat/makupalat-train.tsv
    url: https://raw.githubusercontent.com/NatLibFi/Annif-corpora/ce2469d59663032ca8ebbc4070bb0f8aab2fe8ce/fulltext/makupalat/makupalat-train.tsv
    sha256: 0cabe41d257c56887328cfd62e75ccc289fcbfed7a51f7fb8aa29b35d2cbed0f
    bytes: 3647330
  - path: makupalat/makupalat-validate.tsv
    url: https://raw.githubusercontent.com/NatLibFi/Annif-corpora/ce2469d59663032ca8ebbc4070bb0f8aab2fe8ce/fulltext/makupalat/makupalat-validate.tsv
    sha256: 380ea03a24f7357253fbfe96283e08474b40a0e64c6f3c915643799511e61f65
    bytes: 107096
  - path: makupalat/makupalat-test.tsv
    url: https://raw.githubusercontent.com/NatLibFi/Annif-corpora/ce2469d59663032ca8ebbc4070bb0f8aab2fe8ce/fulltext/makupalat/makupalat-test.tsv
    sha256: a4fd2564f30bb6a86dfa716c8886dcf1a2fb3188f5fba84b9ac50677778d240e
    bytes: 161031
read:
  columns: [text, classes]
  labels: classes
  text: [text]
  separator: tab
  encoding: utf-8
expected:
  n_samples: 16147
  n_features: 1
  n_labels: 1209
  cardinality: 1.1604
