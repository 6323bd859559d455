"""Running one task over many items, in processes on this machine or on a Dask cluster."""

from multicue.execution.workers import Workers

__all__ = ["Workers"]
