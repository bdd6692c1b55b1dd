/** What keeps a trace honest before anything runs: only probes record, they only read, and what they read can vary. */
import type { SyntaxNode } from '../../code/parse/parse.ts';
import { lastName } from '../../code/parse/symbols.ts';
import type { SourceFile, Syntax, TargetFunction } from '../languages/language.ts';
import { ancestors, fieldOf, fieldText, firstLine, lineOf, nodesIn } from '../languages/nodes.ts';
import { isWhole, parseSnippet, type Snippet } from '../languages/snippet.ts';
import { calleeText, isCall, writesIn } from '../languages/writes.ts';
import { leavesOf, type Probe } from '../probes-schema.ts';

const TRACER_NAME = /\w*(tlafit_tracer|TlafitTracer|TLAFIT_TRACER)\w*/;
const ESCAPED_ASCII = /\\u+00[0-7]/;
const ONLY_PROBES = "Events come only from probes in the target's own code: call that code, and remove this";
const ONLY_READ =
  "That changes the target's state, which a probe may only read. To build a value, start from a new one";
const NO_CONSTANTS = 'Record the variable that holds the value; to tell branches apart, give each its own event name';

/** Only generated code may name the tracer or its variables. */
export function tracerMention(text: string): { line: number; message: string } | undefined {
  const match = TRACER_NAME.exec(text);
  if (!match) return undefined;
  const line = text.slice(0, match.index).split('\n').length;
  return { line, message: `\`${match[0]}\` belongs to the tracer. ${ONLY_PROBES}` };
}

const isName = (node: SyntaxNode) =>
  /^(field_|(private_|shorthand_)?property_)?identifier$|^(this|self)$/.test(node.type);
const isKey = ({ type, parent }: SyntaxNode) =>
  (type === 'property_identifier' && parent?.type === 'pair') ||
  (parent?.nextSibling?.type === ':' && parent.parent?.type === 'keyed_element');
const namesIn = (nodes: SyntaxNode[]) => nodes.filter((node) => isName(node) && !isKey(node)).map(({ text }) => text);

/** Syntax has no types, so a call counts only if it is spelt as the function's own file would spell it. */
function isCallOf(call: SyntaxNode, callee: TargetFunction): boolean {
  const receiver = fieldText(fieldOf(callee.node, 'receiver')?.firstNamedChild, 'name');
  const prefixes = receiver ? [`${receiver}.`] : ['', 'this.', 'this->', 'self.'];
  return prefixes.some((prefix) => calleeText(call) === prefix + lastName(callee.name));
}

/** Judges the probes and helpers of one file. */
export function guardsOf(syntax: Syntax, file: SourceFile, functions: TargetFunction[], helperCode: string) {
  const isConstantName = syntax.constants(file);
  const helpers = parseSnippet(syntax, helperCode);
  const helperFunctions = syntax.functions(helpers.root);
  const helperNamed = (name?: string) => helperFunctions.find((helper) => lastName(helper.name) === name);
  const parse = (expression: string) => parseSnippet(syntax, expression, syntax.aroundExpression);
  const sharedWrite = (node: SyntaxNode) => writesIn(node, syntax).find((write) => !write.local)?.node;

  /** A call to one of the file's own functions that assigns. Where several have the name, all must. */
  function changeByCall(call: SyntaxNode): string[] {
    const callees = functions.filter((callee) => isCallOf(call, callee));
    const [write, ...others] = callees.map(({ body, node }) => sharedWrite(body ?? node));
    if (!write || !others.every(Boolean)) return [];
    return [`calls \`${firstLine(call)}\`, which runs \`${firstLine(write)}\` (line ${lineOf(write)})`];
  }

  function faultOfCode(code: string, snippet: Snippet, separators: string[]): string | undefined {
    const mention = tracerMention(code);
    if (mention) return `names the tracer: ${mention.message}`;
    // Java reads these before it looks for brackets and quotes.
    if (ESCAPED_ASCII.test(code)) return 'spells a plain character with \\u: write the character itself';
    if (!isWhole(snippet, separators)) return 'is not whole: check its brackets, quotes, commas and semicolons';
    if (syntax.isUntyped && snippet.root.hasError) return `is not valid ${syntax.name}`;
    const write = sharedWrite(snippet.root);
    const [change] = write
      ? [`runs \`${firstLine(write)}\``]
      : nodesIn(snippet.root).filter(isCall).flatMap(changeByCall);
    return change && `${change}. ${ONLY_READ}`;
  }

  function isConstant(nodes: SyntaxNode[], seen: string[] = []): boolean {
    return namesIn(nodes).every((name) => {
      const helper = helperNamed(name);
      if (!helper) return isConstantName(name);
      return seen.includes(name) || isConstant(nodesIn(helper.body ?? helper.node), [...seen, name]);
    });
  }

  function isConstantExpression(code: string): boolean {
    const { tokens } = parse(code);
    const [head] = tokens;
    const call = head && helperNamed(head.text) && ancestors(head).find(isCall);
    // A helper that returns a literal is constant whatever it is given.
    return isConstant(head && call && call.endIndex === tokens.at(-1)?.endIndex ? [head] : tokens);
  }

  return {
    faultsOfHelpers(): string[] {
      const fault = faultOfCode(helperCode, helpers, []);
      // The target's own code would call an overload.
      const clashes = helperFunctions
        .filter(({ name }) => functions.some((own) => lastName(own.name) === name))
        .map(({ name }) => `the helper ${name} has the name of one of the target's functions: rename it`);
      return fault ? [`a helper ${fault}`, ...clashes] : clashes;
    },

    faultsOf({ kind, at, when, entry, fields }: Probe): string[] {
      const early = leavesOf(entry);
      const faults = [...leavesOf(when ? { when } : {}), ...early, ...leavesOf(fields)].flatMap((leaf) => {
        const outcome = (at !== 'exit' || early.includes(leaf)) && /\$result|\$thrown/.exec(leaf.code)?.[0];
        const fault = outcome
          ? `uses ${outcome}, which exists only at exit`
          : faultOfCode(leaf.code, parse(leaf.code), [',', ';']);
        return fault ? `\`${leaf.name}: ${leaf.code}\` ${fault}` : [];
      });
      // A list of constants still says how often the code got there.
      if (faults.length > 0 || kind === 'collect') return faults;
      return Object.entries({ ...entry, ...fields })
        .filter(([field, value]) => leavesOf({ [field]: value }).every(({ code }) => isConstantExpression(code)))
        .map(([field]) => `the field \`${field}\` is a constant, so it says nothing of the code. ${NO_CONSTANTS}`);
    },
  };
}
