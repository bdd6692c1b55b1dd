import { formatValue, isIdentifier } from '../../spec/values.ts';
import { isObject, type Json, type JsonObject, mapEntries, setMembers } from '../../trace/json.ts';

/** Objects keyed by ids have a new shape on every line. Past this many shapes they are written as functions. */
const MAX_CONSTRUCTORS = 500;

/** Joins `key :> value` pairs as a balanced tree, since SANY and TLC recurse once for each level of `@@`. */
function functionOf(pairs: string[]): string {
  if (pairs.length === 0) return '<<>>';
  if (pairs.length <= 8) return `(${pairs.join(' @@ ')})`;
  const half = pairs.length >> 1;
  return `(${functionOf(pairs.slice(0, half))} @@ ${functionOf(pairs.slice(half))})`;
}

/**
 * Writes projected values as TLA+, for a module that extends Integers and TLC. Records go through one constructor per
 * shape, because the linter of TLC 1.8.0 takes time quadratic in the number of record literals.
 */
export class LiteralWriter {
  /** By the fields, joined with commas. */
  private readonly constructors = new Map<string, string>();

  /** Every name that the writer defines begins with `prefix`. */
  constructor(private readonly prefix: string) {}

  readonly write = (value: Json): string => {
    if (value === null) return 'Null';
    // TLC reads the digits before it applies the sign.
    if (value === -(2 ** 31)) return `(${value + 1} - 1)`;
    if (Array.isArray(value)) return `<<${value.map(this.write).join(', ')}>>`;
    if (!isObject(value)) return formatValue(typeof value === 'object' ? Number(value) : value);
    const members = setMembers(value);
    return members ? `{${members.map(this.write).join(', ')}}` : this.mapOrRecord(value);
  };

  /** The constructors of everything written so far. They must stand before the literals. */
  definitions(): string {
    const parameter = (key: string) => `${this.prefix}_${key}_`;
    return [...this.constructors]
      .map(([shape, name]) => {
        const keys = shape.split(',');
        const fields = keys.map((key) => `${key} |-> ${parameter(key)}`);
        return `${name}(${keys.map(parameter).join(', ')}) ==\n    [${fields.join(', ')}]`;
      })
      .join('\n');
  }

  private mapOrRecord(object: JsonObject): string {
    const pairs = mapEntries(object) ?? Object.entries(object);
    const items = pairs.map(([, item]) => this.write(item));
    const name = this.constructorOf(Object.keys(object));
    if (name) return `${name}(${items.join(', ')})`;
    return functionOf(pairs.map(([key], index) => `${this.write(key)} :> ${items[index]}`));
  }

  private constructorOf(keys: string[]): string | undefined {
    if (keys.length === 0 || !keys.every(isIdentifier)) return undefined;
    const { constructors, prefix } = this;
    if (!constructors.has(keys.join()) && constructors.size < MAX_CONSTRUCTORS)
      constructors.set(keys.join(), `${prefix}Record${constructors.size + 1}`);
    return constructors.get(keys.join());
  }
}
