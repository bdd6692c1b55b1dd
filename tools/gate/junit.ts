import { stripVTControlCharacters } from 'node:util';
import { XMLBuilder } from 'fast-xml-parser';
import { CHECKS, type GateReport } from './gate-schema.ts';

/** XML 1.0 cannot hold these even when escaped, and a driver's output may. */
const legal = (text: string) => stripVTControlCharacters(text).replace(/(?![\t\n\r])\p{Cc}|[\uFFFE\uFFFF]/gu, '\uFFFD');

/** One test case for each row of the gate. */
export function junitOf({ gate, details }: GateReport, name: string): string {
  const testcase = CHECKS.map((check) => {
    const { passed, reached, evidence, problems } = gate[check];
    const failure = { '@_message': legal(problems[0] ?? ''), '#text': legal(evidence) };
    const outcome = reached ? { failure } : { skipped: { '@_message': legal(evidence) } };
    return { '@_classname': legal(name), '@_name': check, ...(passed ? { 'system-out': legal(evidence) } : outcome) };
  });
  const counts = {
    '@_tests': CHECKS.length,
    '@_failures': testcase.filter((test) => 'failure' in test).length,
    '@_skipped': testcase.filter((test) => 'skipped' in test).length,
  };
  return new XMLBuilder({ ignoreAttributes: false, format: true }).build({
    '?xml': { '@_version': '1.0', '@_encoding': 'UTF-8' },
    testsuites: { testsuite: { '@_name': legal(name), ...counts, testcase, 'system-out': legal(details) } },
  });
}
