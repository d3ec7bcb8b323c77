"""A race for the tests of the jail."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager


@contextmanager
def swapping(root):
    """Meanwhile `spot` is in turn the folder `real` and a link to ../other."""
    (root / "link").symlink_to("../other")
    done = threading.Event()

    def swap():
        while not done.is_set():
            for name in ("real", "link"):
                os.rename(root / name, root / "spot")
                os.rename(root / "spot", root / name)

    with ThreadPoolExecutor(1) as pool:
        swapper = pool.submit(swap)
        try:
            yield
        finally:
            done.set()
        swapper.result()
