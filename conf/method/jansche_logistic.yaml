# jansche on a logistic base, whatever the study's base is.
defaults:
  - jansche
  - /base@estimator: logistic
