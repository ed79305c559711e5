# Worker processes on this machine.
kind: local
