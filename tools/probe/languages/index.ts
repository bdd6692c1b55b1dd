import { languageOf } from '../../code/parse/parse.ts';
import { c } from './c/c.ts';
import { cpp } from './cpp/cpp.ts';
import { go } from './go/go.ts';
import { java } from './java/java.ts';
import type { SourceFile } from './language.ts';
import { python } from './python/python.ts';
import { rust } from './rust/rust.ts';
import { javascript, typescript } from './script/script.ts';
import { type Wrap, wrapped } from './wraps.ts';

export const PROBE_LANGUAGES = [go, java, rust, c, cpp, python, javascript, typescript];

export const probeLanguageOf = (path: string) => PROBE_LANGUAGES.find(({ name }) => name === languageOf(path));

/** The text of a file with these additions. */
export const withWraps = (file: SourceFile, wraps: readonly Wrap[]) =>
  probeLanguageOf(file.path)?.laidOut?.(file, wraps) ?? wrapped(file.text, wraps);
