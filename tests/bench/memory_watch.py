"""Follows what topicgate's metrics say about its memory."""

import threading
from typing import Self

from harness.proxy import Proxy
from harness.waiting import in_background


class MemoryWatch:
    """The highest values seen inside a `with` block, in bytes. A brief peak may be missed."""

    def __init__(self, proxy: Proxy, interval: float = 0.2):
        self._proxy, self._interval = proxy, interval
        self._over = threading.Event()
        self.bound = self.collected = 0.0

    def __enter__(self) -> Self:
        self._look()
        self._watching = in_background(self._watch)
        return self

    def __exit__(self, failure, *_) -> None:
        self._over.set()
        if not failure:
            self._watching.result()

    def _watch(self) -> None:
        while not self._over.wait(self._interval):
            self._look()

    def _look(self) -> None:
        now = {name: value for name, _, value in self._proxy.samples()}
        self.bound = max(self.bound, now["topicgate_memory_bound_bytes"])
        self.collected = max(self.collected, now["topicgate_collected_bytes"])
