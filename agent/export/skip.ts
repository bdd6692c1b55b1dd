import { ifBadInput } from '../../tools/base/errors.ts';

/** Notes that something was left out of the export, and why. */
export type Skip = (path: string, reason: string) => void;

/** Turns an InputError about one of many things into a line of the report. */
export const skipping = (path: string, skip: Skip) => ifBadInput(({ message }) => void skip(path, message));
