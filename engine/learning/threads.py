"""With matrices as small as ours, the threads of BLAS only spin."""

from threadpoolctl import threadpool_limits


def one_thread() -> threadpool_limits:
    # The limit reaches only a BLAS that is already loaded, and SciPy's is slow to load.
    import scipy.linalg  # noqa: F401

    return threadpool_limits(1)
