"""Multi-label classification under the Tversky loss."""
