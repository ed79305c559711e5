# A linear structured SVM. It has no base model.
_target_: tverskyml.StructuredSVMClassifier
