import { languageOf } from '../../code/parse/parse.ts';
import { c } from './c/c.ts';
import { cpp } from './cpp/cpp.ts';
import { go } from './go/go.ts';
import { java } from './java/java.ts';
import { rust } from './rust/rust.ts';

export const PROBE_LANGUAGES = [go, java, rust, c, cpp];

export const probeLanguageOf = (path: string) => PROBE_LANGUAGES.find(({ name }) => name === languageOf(path));
