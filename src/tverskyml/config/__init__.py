"""Hydra's configs and overrides to objects. No other package reads a key of the settings."""
