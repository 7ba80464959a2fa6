"""Keeps the numeric libraries on one thread."""

import os

_POOLS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")


def limit_thread_pools() -> None:
    """Call before NumPy is imported. Child processes inherit it, and the user's settings win.

    The matrices here are small, and idle workers spin on cores that the robot needs.
    """
    for name in _POOLS:
        os.environ.setdefault(name, "1")
