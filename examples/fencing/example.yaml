focus: how Fence hands out tokens and refuses stale writes
about: Fencing tokens in threaded Python, with a driver that can be steered.
