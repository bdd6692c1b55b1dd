import { readFileSync } from 'node:fs';
import type { ConfiguredSpec } from '../spec/calls.ts';
import { EditedSpec } from '../spec/edit/edited.ts';

const NOTES = { module: 'TlafitNotes', text: readFileSync(new URL('./TlafitNotes.tla', import.meta.url), 'utf8') };

/** A private copy of a spec, whose new definitions can use the operators of TlafitNotes.tla. */
export const withNotes = (configured: ConfiguredSpec) => new EditedSpec(configured, NOTES);

export const tupleOf = ({ spec }: ConfiguredSpec) => `<<${spec.variables.map(({ name }) => name).join(', ')}>>`;

export const bullets = (bullet: '/\\' | '\\/', items: string[]) =>
  items.map((item) => `\n    ${bullet} ${item}`).join('') || (bullet === '/\\' ? ' TRUE' : ' FALSE');
