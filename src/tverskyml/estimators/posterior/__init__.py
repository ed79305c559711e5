"""Models of P(label set | x). ``stacked`` assembles the default one from the other modules."""
