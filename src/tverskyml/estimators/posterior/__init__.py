"""The default posterior: a forest proposes label sets, and a kernel model re-ranks them."""
