# dembczynski on a logistic base, whatever the study's base is.
defaults:
  - dembczynski
  - /base@estimator: logistic
