import { XMLBuilder } from 'fast-xml-parser';
import { plainText } from '../base/text.ts';
import { CHECKS, type GateReport } from './gate-schema.ts';

/** One test case for each row of the gate. */
export function junitOf({ gate, details }: GateReport, name: string): string {
  const testcase = CHECKS.map((check) => {
    const { passed, reached, evidence, problems } = gate[check];
    const failure = { '@_message': plainText(problems[0] ?? ''), '#text': plainText(evidence) };
    const outcome = reached ? { failure } : { skipped: { '@_message': plainText(evidence) } };
    return {
      '@_classname': plainText(name),
      '@_name': check,
      ...(passed ? { 'system-out': plainText(evidence) } : outcome),
    };
  });
  const counts = {
    '@_tests': CHECKS.length,
    '@_failures': testcase.filter((test) => 'failure' in test).length,
    '@_skipped': testcase.filter((test) => 'skipped' in test).length,
  };
  return new XMLBuilder({ ignoreAttributes: false, format: true }).build({
    '?xml': { '@_version': '1.0', '@_encoding': 'UTF-8' },
    testsuites: { testsuite: { '@_name': plainText(name), ...counts, testcase, 'system-out': plainText(details) } },
  });
}
