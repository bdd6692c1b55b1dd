import type { SourceLanguage } from '../../code/parse/parse.ts';
import { c } from './c/c.ts';
import { cpp } from './c/cpp.ts';
import { go } from './go/go.ts';
import { java } from './java/java.ts';
import type { ProbeLanguage } from './language.ts';
import { rust } from './rust/rust.ts';

export const PROBE_LANGUAGES: Partial<Record<SourceLanguage, ProbeLanguage>> = {
  go,
  java,
  rust,
  c,
  cpp,
};
