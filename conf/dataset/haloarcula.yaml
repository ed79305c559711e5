# Proteins as bags of domains, with their molecular functions. The file does not name its organism,
# but its sizes are those of Haloarcula marismortui in the article.
domain: bioinformatics
family: haloarcula
credit: >-
  J.-S. Wu, S.-J. Huang, Z.-H. Zhou, "Genome-wide protein function prediction through
  multi-instance multi-label learning", IEEE/ACM TCBB 11(5), 2014.
licence: The repository's notice allows scientific use only.
in_paper: 'no'
in_paper_evidence: >-
  Perhaps in the paper, which cites this article for its two protein sets. Our copy does not say
  which two.
files:
  - path: haloarcula/MIMLprotein_test.mat
    url: https://raw.githubusercontent.com/xyh2016/MIML-DML/912bd62bcd357116833c5de1e2ec1bfe37739129/MIMLprotein_test.mat
    sha256: edd31c73315d88ab05f93bf763dabc57fcd1f682faca0a9d7783fae506957b2e
    bytes: 187899
bags: MLprotein.test
preprocessing:
  mds_dimensions: 50
expected:
  n_samples: 304
  n_features: 216
  n_labels: 234
  cardinality: 3.2467
