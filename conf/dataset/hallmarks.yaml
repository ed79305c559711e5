# English medical abstracts.
domain: raw text
family: hallmarks
credit: >-
  S. Baker et al., "Automatic semantic classification of scientific literature according to the
  hallmarks of cancer", Bioinformatics 32(3), 2016. This form by the BIDS Xu Lab.
licence: The repository is Apache-2.0; none stated for the data.
in_paper: 'no'
in_paper_evidence: Not known to be in the paper.
files:
  - path: hallmarks/train.tsv
    url: https://raw.githubusercontent.com/BIDS-Xu-Lab/Biomedical-NLP-Benchmarks/e607a812d87df151f310a9dd3677cfc21924f192/benchmarks/%5BMLC%5DHoc/datasets/full_set/train.tsv
    sha256: c279c936568681355c59442142e2a1608887da3457d1695ab5b4b649308b96f4
    bytes: 1763864
  - path: hallmarks/dev.tsv
    url: https://raw.githubusercontent.com/BIDS-Xu-Lab/Biomedical-NLP-Benchmarks/e607a812d87df151f310a9dd3677cfc21924f192/benchmarks/%5BMLC%5DHoc/datasets/full_set/dev.tsv
    sha256: a9dd58334fc12a32c2cc2f74b59d6979b92f61248eebdc8ca3aa39fc606034be
    bytes: 246881
  - path: hallmarks/test.tsv
    url: https://raw.githubusercontent.com/BIDS-Xu-Lab/Biomedical-NLP-Benchmarks/e607a812d87df151f310a9dd3677cfc21924f192/benchmarks/%5BMLC%5DHoc/datasets/full_set/test.tsv
    sha256: 21af492a3572e6529cbae3369d9dbb90abd94e23a90c2307b531311fa8c632ea
    bytes: 494636
read:
  labels: labels
  tag_separator: ;
  text: [text]
  ignore: [pmid]
  encoding: utf-8
expected:
  n_samples: 1580
  n_features: 1
  n_labels: 10
  cardinality: 1.5627
