"""Named datasets: download, cache and the paper's preprocessing."""
