version: 1
run: node drive.js
steer: node drive.js
driver: { drive.js: drive.js }
probes:
  - { event: Begin, file: cache.js, in: refresh, at: { after: const began }, fields: { loading: this.loading } }
  - { event: Skip, file: cache.js, in: refresh, at: { before: return }, fields: { loading: this.loading } }
  - event: Finish
    file: cache.js
    in: refresh
    at: { after: if (began }
    fields: { began: began, cached: this.cached, loading: this.loading }
  - { event: Invalidate, file: cache.js, in: invalidate, at: exit, fields: { cached: this.cached, version: this.version } }
