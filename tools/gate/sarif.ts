import { manifest } from '../base/paths.ts';
import type { Annotation, VerifyReport } from './verify-schema.ts';

const RULES: Record<Annotation['rule'], [level: string, text: string]> = {
  bug: ['error', 'The code breaks a property of its spec'],
  'new-behaviour': ['error', 'The code does something that its spec does not'],
  probes: ['error', 'A probe or the driver no longer fits the code'],
  coverage: ['error', 'The runs test too little of the spec or the code'],
  spec: ['error', 'The spec fails a check of its own'],
  unrun: ['warning', 'No trace ran a changed line'],
  unnoticed: ['note', 'The spec would not notice a change here'],
};

/** SARIF 2.1.0, in whose messages square brackets make a link. */
export function sarifOf({ annotations }: VerifyReport): object {
  const rules = Object.entries(RULES).map(([id, [level, text]]) => ({
    id,
    shortDescription: { text },
    defaultConfiguration: { level },
  }));
  const results = annotations.map(({ rule, file, line, message }) => {
    const artifactLocation = { uri: file.split('/').map(encodeURIComponent).join('/') };
    return {
      ruleId: rule,
      level: RULES[rule][0],
      message: { text: message.replace(/\](?=\()/g, '] ') },
      locations: [{ physicalLocation: { artifactLocation, region: { startLine: line } } }],
    };
  });
  const tool = { driver: { name: 'tlafit', version: manifest.version, rules } };
  return { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [{ tool, results }] };
}
