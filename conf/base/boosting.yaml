# Boosted trees.
_target_: sklearn.ensemble.HistGradientBoostingClassifier
max_iter: 100
max_leaf_nodes: 8
max_features: 0.5
early_stopping: false
