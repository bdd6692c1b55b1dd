import { InputError } from '../tools/base/errors.ts';
import { didYouMean } from '../tools/base/text.ts';

/** The item that has a name. Otherwise the error offers the likeliest one, and lists them all. */
export function oneNamed<T>(kind: string, name: string, items: readonly T[], nameOf: (item: T) => string = String): T {
  const names = items.map(nameOf);
  const item = items[names.indexOf(name)];
  if (item !== undefined) return item;
  throw new InputError(`There is no ${kind} ${name}.${didYouMean(name, names)} The ${kind}s: ${names.join(', ')}`);
}
