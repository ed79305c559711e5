# A random forest.
_target_: sklearn.ensemble.RandomForestClassifier
n_estimators: 100
