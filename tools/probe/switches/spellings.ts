import type { SourceLanguage } from '../../code/parse/parse.ts';
import { GO_SWITCHING } from '../languages/go/go-switches.ts';
import { JAVA_SWITCHING } from '../languages/java/java-switches.ts';
import type { Switching } from '../languages/switching.ts';

export const SWITCHING: Partial<Record<SourceLanguage, Switching>> = { go: GO_SWITCHING, java: JAVA_SWITCHING };
