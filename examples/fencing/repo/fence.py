"""A lock whose holder can be presumed dead, and a store that refuses that holder's late writes."""
import threading


class Fence:
    def __init__(self):
        self._lock = threading.Lock()
        self.held = False
        self.token = 0
        self.newest = 0

    def acquire(self):
        """Gives a new token, or 0 if the lock is taken."""
        with self._lock:
            if self.held:
                return 0
            self.held = True
            self.token += 1
            return self.token

    def expire(self):
        with self._lock:
            self.held = False

    def write(self, token):
        with self._lock:
            if self._is_stale(token):
                return False
            self.newest = token
            return True

    def _is_stale(self, token):
        return token < self.newest or token > self.token
