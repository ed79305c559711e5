# Tagger with its defaults. Unlike `exact`, it gets the raw rows and the labels' names.
_target_: tverskyml.Tagger
