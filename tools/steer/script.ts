import { sha256 } from '../base/files.ts';
import type { Step } from '../search/check-schema.ts';
import type { Model } from '../spec/model.ts';
import { formatValue, quote, type Value, viewOf } from '../spec/values.ts';

/** A tab or a line break would end a field. */
const plain = (text: string) => text.replace(/[\t\r\n]/g, (character) => quote(character).slice(1, -1));

/** Ends the name of a script that was made from the spec, and no longer fits once someone has edited it. */
export const markOf = (script: string) => `-${sha256(script).slice(0, 6)}`;

function scalarOf(value: Value): string | undefined {
  const view = viewOf(value);
  return view.kind === 'scalar' ? String(view.value) : 'text' in view ? view.text : undefined;
}

function fieldsOf(path: string, value: Value): string[] {
  const view = viewOf(value);
  switch (view.kind) {
    case 'sequence':
    case 'set':
      return [
        `${path}.length=${view.items.length}`,
        ...view.items.flatMap((item, index) => fieldsOf(`${path}.${index + 1}`, item)),
      ];
    case 'map':
      return view.pairs.flatMap(([key, item]) => fieldsOf(`${path}.${scalarOf(key) ?? formatValue(key)}`, item));
    case 'record':
      return view.fields.flatMap(([name, item]) => fieldsOf(`${path}.${name}`, item));
    default:
      return [`${path}=${scalarOf(value)}`];
  }
}

/**
 * A behaviour as text that a driver in any language can split: a line for the constants, one for the initial state and
 * one for each step. Each is a name, and then `path=value` fields, with tabs between them.
 */
export function scriptOf(
  { actions }: Model,
  constants: Record<string, string>,
  start: Step['state'],
  steps: Pick<Step, 'action' | 'arguments'>[],
): string {
  const lineOf = ({ action, arguments: values = [] }: (typeof steps)[number]) => {
    const params = actions.find(({ name }) => name === action)?.definition.params ?? [];
    return [
      action,
      ...values.flatMap((value, index) => fieldsOf(params.at(index - values.length)?.name ?? `${index + 1}`, value)),
    ];
  };
  const lines = [
    ['Constants', ...Object.entries(constants).map(([name, text]) => `${name}=${text.trim()}`)],
    ['Init', ...Object.entries(start).flatMap(([name, value]) => fieldsOf(name, value))],
    ...steps.map(lineOf),
  ];
  return lines.map((fields) => `${fields.map(plain).join('\t')}\n`).join('');
}
