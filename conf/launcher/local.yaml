# Worker processes on this machine.
kind: local
backend: null  # one of joblib's, such as loky; null is threads, or the caller's parallel_config
