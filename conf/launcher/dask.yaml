# A Dask cluster.
kind: dask
address: null  # tcp://HOST:8786; null starts a cluster on this machine
timeout: 10  # seconds to wait for the scheduler, and for a first worker
