# The checksum is the one that the upstream repository records, and the sizes are the published
# ones. The file has never been downloaded or loaded by this project.
domain: video
family: mediamill
credit: >-
  C. G. M. Snoek, M. Worring, J. C. van Gemert, J.-M. Geusebroek, A. W. M. Smeulders, "The challenge
  problem for automated detection of 101 semantic concepts in multimedia", ACM Multimedia 2006.
licence: Not known.
in_paper: named
in_paper_evidence: Named as Mediamill.
files:
  - path: mediamill/mediamill.arff
    url: https://media.githubusercontent.com/media/mrapp-ke/Boomer-Datasets/f7e13d57a83f95c00098252641d69f78a8d0c204/mediamill.arff
    sha256: ad7e629d599ac1c80dfabe32fb9f18be28accd8e902515a461497bc48760a72b
    bytes: 55708920
labels: -101
folds: 3
unverified: true
expected:
  n_samples: 43907
  n_features: 120
  n_labels: 101
