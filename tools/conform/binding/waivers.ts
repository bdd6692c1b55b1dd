const squeezed = (text: string) => text.replace(/[\s`]/g, '');

export interface Waiver {
  key: string;
  reason: string;
  /** It names an operator, a function or a path, and nothing in it. */
  isWhole: boolean;
}

/** A key is an owner, alone or with `: ` and how a text in it starts. */
export function partsOfKey(key: string): { owner: string; start?: string } {
  const [, owner = key, start] = /^(.+?): +(.+)$/s.exec(key) ?? [];
  return { owner, start };
}

/** The waiver for a piece of a spec or of code. */
export function waiverFor(reasons: Record<string, string>, owners: string[], text: string): Waiver | undefined {
  const fitting = Object.entries(reasons).flatMap(([key, reason]) => {
    const { owner, start } = partsOfKey(key);
    const fits = owners.includes(owner.replace(/\/$/, '')) && squeezed(text).startsWith(squeezed(start ?? ''));
    return fits ? { key, reason, isWhole: start === undefined } : [];
  });
  return fitting.find(({ isWhole }) => isWhole) ?? fitting[0];
}
