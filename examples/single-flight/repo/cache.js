'use strict';

/** Holds one value. At most one load runs, and a load that an invalidation has overtaken is not kept. */
class Cache {
  cached = false;
  loading = false;
  version = 0;

  async refresh(load) {
    if (this.cached || this.loading) return;
    this.loading = true;
    const began = this.version;
    const value = await load();
    this.loading = false;
    if (began === this.version) this.keep(value);
  }

  keep(value) {
    this.cached = true;
    this.onValue?.(value);
  }

  invalidate() {
    this.version++;
    this.cached = false;
  }
}

module.exports = { Cache };
