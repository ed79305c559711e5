name: beyond
output: results/beyond
datasets: [birds, cal500, corel16k001, corel16k002, corel16k003, corel5k, emotions,
  enron, flags, genbase, medical, miml_image, plantpseaac, rcv1subset1, rcv1subset2,
  rcv1subset3, rcv1subset4, rcv1subset5, scene, sf1, sf2, viruspseaac, wq, yeast]
preprocessing: {}
methods: [exact, proposed, dembczynski, jansche, pillai, ssvm, br, forest_threshold,
  logistic_threshold, forest_powerset, chain]
method_configs:
  exact: {_target_: tverskyml.TverskyClassifier}
  proposed:
    _target_: tverskyml.LinearizedTverskyClassifier
    estimator: {_target_: tverskyml.WekaNaiveBayes}
  dembczynski:
    _target_: tverskyml.GeneralFMeasureClassifier
    estimator: {_target_: tverskyml.WekaNaiveBayes}
  jansche:
    _target_: tverskyml.IndependentTverskyClassifier
    estimator: {_target_: tverskyml.WekaNaiveBayes}
  pillai:
    _target_: tverskyml.ThresholdTverskyClassifier
    estimator: {_target_: tverskyml.WekaNaiveBayes}
  ssvm: {_target_: tverskyml.StructuredSVMClassifier}
  br:
    _target_: tverskyml.BinaryRelevanceClassifier
    estimator: {_target_: tverskyml.WekaNaiveBayes}
  forest_threshold: {_target_: tverskyml.estimators.rivals.ForestThreshold}
  logistic_threshold: {_target_: tverskyml.estimators.rivals.LogisticThreshold}
  forest_powerset: {_target_: tverskyml.estimators.rivals.ForestPowerset}
  chain:
    _target_: skmultilearn.problem_transform.ClassifierChain
    require_dense: [false, true]
    classifier:
      _target_: tverskyml.estimators.rivals.OrConstant
      estimator:
        _target_: sklearn.pipeline.make_pipeline
        _args_:
        - {_target_: sklearn.preprocessing.MaxAbsScaler}
        - {_target_: sklearn.linear_model.LogisticRegression, solver: liblinear}
scenarios:
- [1, 1]
- [10, 10]
- [10, 1]
- [1, 10]
rank_loss: false
seed: 0
strict: false
labels: null
id_column: null
group_column: null
categorical: null
report: false
control: exact
alpha: 0.05
n_jobs: -1
base: {_target_: tverskyml.WekaNaiveBayes}
cv: {kind: kfold, folds: 3, repeats: 1, prefer_dataset_folds: true}
launcher: {kind: local}
dataset_files: {}
