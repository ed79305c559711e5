function: worst_label.recall
greater_is_better: true
