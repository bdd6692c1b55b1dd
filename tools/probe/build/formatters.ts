/** Many Maven builds format the sources, add licence headers, or fail on a file that needs either, as a probed one does. */
import { parseSource } from '../../code/parse/parse.ts';
import { isA, isComment, nodesIn } from '../languages/nodes.ts';

/** The properties that turn off such plugins, and the checkers of style that would refuse a probe. */
const SKIPS = [
  ...['spotless.skip', 'spotless.apply.skip', 'spotless.check.skip', 'fmt.skip', 'formatter.skip', 'impsort.skip'],
  ...['spring-javaformat.skip', 'prettier.skip', 'rewrite.skip', 'sort.skip', 'tidy.skip', 'xml-format.skip'],
  ...['license.skip', 'license.skipUpdateLicense', 'license.skipCheckLicense', 'license.skipUpdateProjectLicense'],
  ...['editorconfig.skip', 'checkstyle.skip', 'rat.skip', 'pmd.skip', 'cpd.skip', 'spotbugs.skip'],
];

/** Shell code for the start of a command. Maven reads the JVM's properties as its own, and the user's come last and win. */
export const SKIP_FORMATTERS = `export MAVEN_OPTS="${SKIPS.map((name) => `-D${name}=true`).join(' ')} $MAVEN_OPTS"; `;

export const mayRunFormatter = (command: string) => /\b(mvn[wd]?|gradlew?)\b/.test(command);

function codeOf(text: string) {
  const nodes = nodesIn(parseSource('java', text), ['import_declaration', 'string_literal']);
  const imports = nodes.filter((node) => isA(node, 'import_declaration')).map((node) => node.text.replace(/\s+/g, ' '));
  const isToken = (node: (typeof nodes)[number]) =>
    isA(node, 'string_literal') || (node.childCount === 0 && !isComment(node));
  return { imports, tokens: nodes.filter(isToken).map((node) => node.text) };
}

/** Whether two different texts of a Java file differ only in layout, comments, the order of imports and dropped imports. */
export function isReformatted(before: string, after: string): boolean {
  if (before === after) return false;
  const [was, is] = [codeOf(before), codeOf(after)];
  return is.imports.every((one) => was.imports.includes(one)) && was.tokens.join('\n') === is.tokens.join('\n');
}
