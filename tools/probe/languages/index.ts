import type { SourceLanguage } from '../../code/parse/parse.ts';
import type { ProbeLanguage } from '../language.ts';
import { c } from './c.ts';
import { cpp } from './cpp.ts';
import { go } from './go.ts';
import { java } from './java.ts';
import { rust } from './rust.ts';

export const PROBE_LANGUAGES: Partial<Record<SourceLanguage, ProbeLanguage>> = {
  go,
  java,
  rust,
  c,
  cpp,
};
