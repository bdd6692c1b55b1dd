import { ifBadInput } from '../../tools/base/errors.ts';
import { redact } from '../../tools/base/process/redact.ts';

/** What an export leaves out, and why. */
export class Skips {
  readonly list: { path: string; reason: string }[] = [];

  add(path: string, reason: string): void {
    this.list.push({ path, reason: redact(reason) });
  }

  /** Works on one item after another. One that is bad input is noted under its path, and gives nothing. */
  async flatMap<T, R>(items: Iterable<T>, pathOf: (item: T) => string, use: (item: T) => Promise<R[]>): Promise<R[]> {
    const results: R[] = [];
    for (const item of items) {
      results.push(...((await use(item).catch(ifBadInput(({ message }) => this.add(pathOf(item), message)))) ?? []));
    }
    return results;
  }
}
