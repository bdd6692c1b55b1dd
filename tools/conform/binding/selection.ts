import type { FieldPath } from '../../trace/json.ts';

/** The step of a path that stands for any key or index, as in `e.votes[n].term`. */
export const ANY_KEY = '*';

/** The parts of a value that a binding reads: all that lies at or below the paths. */
export class Selection {
  private readonly whole: boolean;
  private readonly fields = new Map<string, Selection | undefined>();
  private itemSelection?: Selection;

  constructor(readonly paths: readonly FieldPath[]) {
    this.whole = paths.some((path) => path.length === 0);
  }

  /** What is read of an object's field, or nothing if the field is not read at all. */
  field(key: string): Selection | undefined {
    if (this.whole) return this;
    if (!this.fields.has(key)) {
      const inner = this.paths.filter(([step]) => step === key || step === ANY_KEY).map((path) => path.slice(1));
      this.fields.set(key, inner.length > 0 ? new Selection(inner) : undefined);
    }
    return this.fields.get(key);
  }

  /** What is read of each item of an array or a set. */
  item(): Selection {
    if (this.whole) return this;
    this.itemSelection ??= new Selection(this.paths.map((path) => (path[0] === ANY_KEY ? path.slice(1) : path)));
    return this.itemSelection;
  }

  /** What is read of a map's value. A string key can also be spelt as a field. */
  entry(key: unknown): Selection {
    const named = typeof key === 'string' && !this.whole ? this.field(key) : undefined;
    return named ? new Selection([...named.paths, ...this.item().paths]) : this.item();
  }
}
