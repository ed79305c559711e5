"""scikit-learn classifiers: each is an estimate plus a decoder. Import them from the top level."""
