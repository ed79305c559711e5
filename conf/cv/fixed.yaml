# Train on the whole dataset and test on a second file.
kind: fixed
test: null
