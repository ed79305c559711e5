"""``Tagger``, which labels raw tables, and its model file."""
