# proposed on a logistic base, whatever the study's base is.
defaults:
  - proposed
  - /base@estimator: logistic
