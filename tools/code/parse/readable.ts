/** The grammars know no preprocessor and no recent syntax, so they are given a text of the same length that they do know. */
import { readingsOf } from './c/readings.ts';
import { disguised } from './c/statements.ts';
import { withPlainCalls } from './go-new.ts';

type Parse<Root> = (input: (index: number) => string) => Root;

/** The nodes of the tree give the code as it is written, except that C and C++ are in their first reading. */
export function parseReadably<Root extends { hasError: boolean }>(language: string, text: string, parse: Parse<Root>) {
  const parseAs = (readable: string, shown = readable) => {
    let current = readable;
    // A tree keeps its input, and asks it again for the text of a node.
    const root = parse((index) => current.slice(index));
    current = shown;
    return root;
  };
  if (language === 'c' || language === 'cpp') {
    const [reading] = readingsOf(text).readings;
    return parseAs(disguised(reading), reading.text);
  }
  const root = parseAs(text);
  if (language !== 'go' || !root.hasError) return root;
  const readable = withPlainCalls(text, (code) => !parseAs(code).hasError);
  return readable === text ? root : parseAs(readable, text);
}
