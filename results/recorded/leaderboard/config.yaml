name: leaderboard
datasets: [bibtex, birds, cal500, chd_49, corel16k001, corel5k, emotions, enron, flags,
  foodtruck, genbase, gpositivepseaac, langlog, medical, miml_birds, miml_image, miml_reuters,
  ohsumed, plantpseaac, rcv1subset1, scene, sf1, sf2, slashdot, stackex_chess, tmc2007_500,
  viruspseaac, wq, yeast]
preprocessing: {}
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
  proposed_logistic:
    _target_: tverskyml.LinearizedTverskyClassifier
    estimator: {_target_: tverskyml.classifier.base_models.logistic.TunedLogistic}
  dembczynski_logistic:
    _target_: tverskyml.GeneralFMeasureClassifier
    estimator: {_target_: tverskyml.classifier.base_models.logistic.TunedLogistic}
  jansche_logistic:
    _target_: tverskyml.IndependentTverskyClassifier
    estimator: {_target_: tverskyml.classifier.base_models.logistic.TunedLogistic}
  logistic_threshold: {_target_: tverskyml.methods.rivals.linear.LogisticThreshold}
  forest_threshold: {_target_: tverskyml.methods.rivals.nonlinear.ForestThreshold}
  lightgbm_threshold: {_target_: tverskyml.methods.rivals.boosting.LightGBMThreshold}
  neural_threshold: {_target_: tverskyml.methods.rivals.nonlinear.NeuralThreshold}
  forest_powerset: {_target_: tverskyml.methods.rivals.nonlinear.ForestPowerset}
  chain_ensemble: {_target_: tverskyml.methods.rivals.linear.ChainEnsemble}
  rakel_ensemble: {_target_: tverskyml.methods.rivals.linear.RakelEnsemble}
  mlknn: {_target_: tverskyml.methods.rivals.nonlinear.MLkNN}
  boomer: {predictions: results/boomer}
  constant: {_target_: tverskyml.methods.rivals.constant.BestConstant}
  logistic_decoded: {_target_: tverskyml.methods.rivals.linear.DecodedLogistic}
  kernel_threshold: {_target_: tverskyml.methods.rivals.kernel.KernelThreshold}
  average_threshold: {_target_: tverskyml.methods.rivals.average.AverageThreshold}
  exact_average:
    _target_: tverskyml.methods.rivals.wrappers.DecodedRival
    rival: {_target_: tverskyml.methods.rivals.average.AverageThreshold}
  dacaf: {predictions: results/dacaf, partial: true}
scenarios:
- [1, 1]
- [10, 10]
- [10, 1]
- [1, 10]
- [0.5, 0.5]
against: null
rivals: null
refit: false
criterion_configs: {}
rank_loss: false
label_scores: false
seed: 0
seeds: 1
strict: false
report: false
criterion: ex_tversky
alpha: 0.05
rope: 0.01
display_names: {}
n_jobs: 1
timeout: null
base: {_target_: tverskyml.WekaNaiveBayes}
cv: {kind: kfold, folds: 3, repeats: 1, prefer_dataset_folds: true, find_copies: true}
train: {share: 1.0, flipped: 0.0, hidden: 0.0}
launcher: {kind: local, backend: null}
labels: null
id_column: null
group_column: null
time_column: null
text: null
categorical: null
ignore: null
keep_columns: null
tag_separator: null
tag_names: null
unknown_labels: null
blank_is_no: null
label_threshold: null
merge_rows: null
keep_rows: null
date_order: null
missing: null
min_count: null
weight_column: null
find_kinds: null
strict_cells: null
columns: null
encoding: null
separator: null
decimal: null
dataset_files: {}
output: results/leaderboard
control: exact
criteria: []
methods: [exact, proposed, dembczynski, jansche, pillai, ssvm, br, proposed_logistic,
  dembczynski_logistic, jansche_logistic, logistic_threshold, forest_threshold, lightgbm_threshold,
  neural_threshold, forest_powerset, chain_ensemble, rakel_ensemble, mlknn, boomer,
  constant, logistic_decoded, kernel_threshold, average_threshold, exact_average,
  dacaf]
