# Tagger with a fine-tuned encoder for the dataset's language. It needs the extra `text`.
_target_: tverskyml.tagging.rivals.EncoderTagger
fine_tune: true
