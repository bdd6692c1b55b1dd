focus: how Cache shares a load, and drops one that an invalidation overtook
about: A cache in JavaScript whose calls overlap across an await, with a driver that can be steered.
