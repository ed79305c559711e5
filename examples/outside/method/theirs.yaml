# A folder of predictions, from the current folder. A probability above the threshold is a 1.
predictions: their_predictions
threshold: 0.5
