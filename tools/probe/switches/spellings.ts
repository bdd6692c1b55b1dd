import type { SourceLanguage } from '../../code/parse/parse.ts';
import { C_SWITCHING } from '../languages/c/c-switches.ts';
import { GO_SWITCHING } from '../languages/go/go-switches.ts';
import { JAVA_SWITCHING } from '../languages/java/java-switches.ts';
import { PYTHON_SWITCHING } from '../languages/python/python-switches.ts';
import { RUST_SWITCHING } from '../languages/rust/rust-switches.ts';
import { SCRIPT_SWITCHING } from '../languages/script/script-switches.ts';
import type { Switching } from '../languages/switching.ts';

export const SWITCHING: Partial<Record<SourceLanguage, Switching>> = {
  go: GO_SWITCHING,
  java: JAVA_SWITCHING,
  rust: RUST_SWITCHING,
  c: C_SWITCHING,
  cpp: C_SWITCHING,
  python: PYTHON_SWITCHING,
  javascript: SCRIPT_SWITCHING,
  typescript: SCRIPT_SWITCHING,
};
