# WEKA's NaiveBayes with its default settings, as in the paper.
_target_: tverskyml.WekaNaiveBayes
