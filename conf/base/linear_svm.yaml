# A linear SVM. It has no probabilities, so only br and powerset can use it.
_target_: sklearn.pipeline.make_pipeline
_args_:
  - _target_: sklearn.preprocessing.MaxAbsScaler
  - _target_: sklearn.svm.LinearSVC
    max_iter: 5000
