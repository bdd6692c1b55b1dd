version: 1
spec: Cache.tla
constants: { MaxVersion: 300 }
events:
  Begin: { action: Begin, after: { loading: e.loading } }
  Skip: { refuses: Begin, after: { loading: e.loading } }
  Finish: { action: Finish, after: { began: e.began, cached: e.cached, loading: e.loading } }
  Invalidate: { action: Invalidate, after: { cached: e.cached, version: e.version } }
waive:
  spontaneous: { Finish: a load ends only after it has begun }
