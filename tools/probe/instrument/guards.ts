/** What keeps a trace honest before anything runs: only probes record, they only read, and what they read can vary. */

import type { SyntaxNode } from 'tree-sitter';
import type { SourceLanguage } from '../../code/parse/parse.ts';
import { lastName } from '../../code/parse/symbols.ts';
import type { ProbeLanguage, TargetFunction } from '../languages/language.ts';
import { ancestors, fieldOf, firstLine, lineOf, walk } from '../languages/nodes.ts';
import { isWhole, parseSnippet, type Snippet } from '../languages/snippet.ts';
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

const isName = (node: SyntaxNode) => /^(field_)?identifier$|^(this|self)$/.test(node.type);
const isKey = ({ parent }: SyntaxNode) => parent?.nextSibling?.type === ':' && parent.parent?.type === 'keyed_element';
const isCall = (node: SyntaxNode) => /^(call_expression|method_invocation)$/.test(node.type);
const namesIn = (nodes: SyntaxNode[]) => nodes.filter((node) => isName(node) && !isKey(node)).map(({ text }) => text);
const shortName = ({ name }: TargetFunction) => lastName(name);
const bodyOf = ({ body, node }: TargetFunction) => body ?? node;

/** Syntax has no types, so a call counts only if it is spelt as the function's own file would spell it. */
function isCallOf(call: SyntaxNode, callee: TargetFunction): boolean {
  const receiver = fieldOf(fieldOf(callee.node, 'receiver')?.firstNamedChild, 'name')?.text;
  const prefixes = receiver ? [`${receiver}.`] : ['', 'this.', 'this->', 'self.'];
  const spelt = call.text.slice(0, (fieldOf(call, 'arguments')?.startIndex ?? 0) - call.startIndex).trim();
  return prefixes.some((prefix) => spelt === prefix + shortName(callee));
}

export interface GuardedFile {
  name: SourceLanguage;
  language: ProbeLanguage;
  functions: TargetFunction[];
  isConstantName(name: string): boolean;
  helperCode: string;
}

/** Judges the probes and helpers of one file. */
export class Guards {
  private readonly helpers: Snippet;
  private readonly helperFunctions: TargetFunction[];

  constructor(private readonly file: GuardedFile) {
    this.helpers = parseSnippet(file.name, file.language.wrap.helpers, file.helperCode);
    this.helperFunctions = file.language.functions(this.helpers.root);
  }

  /** The names that the helpers and these probes read. */
  reads(probes: readonly Probe[]): string[] {
    const leaves = probes.flatMap(({ entry, fields }) => leavesOf({ ...entry, ...fields }));
    return [this.helpers, ...leaves.map(({ code }) => this.parse(code))].flatMap(({ tokens }) => namesIn(tokens));
  }

  faultsOfHelpers(): string[] {
    const fault = this.faultOfCode(this.file.helperCode, this.helpers, []);
    // The target's own code would call an overload.
    const clashes = this.helperFunctions.filter(({ name }) => this.file.functions.map(shortName).includes(name));
    return [
      ...(fault ? [`a helper ${fault}`] : []),
      ...clashes.map(({ name }) => `the helper ${name} has the name of one of the target's functions: rename it`),
    ];
  }

  faultsOf(probe: Probe): string[] {
    const when = probe.when === undefined ? [] : [{ name: 'when', code: probe.when }];
    const early = leavesOf(probe.entry);
    const faults = [...when, ...early, ...leavesOf(probe.fields)].flatMap((leaf) => {
      const outcome = /\$result|\$thrown/.exec(leaf.code)?.[0];
      const fault =
        outcome && (probe.at !== 'exit' || early.includes(leaf))
          ? `uses ${outcome}, which exists only at exit`
          : this.faultOfCode(leaf.code, this.parse(leaf.code), [',', ';']);
      return fault ? `\`${leaf.name}: ${leaf.code}\` ${fault}` : [];
    });
    // A list of constants still says how often the code got there.
    if (faults.length > 0 || probe.kind === 'collect') return faults;
    return Object.entries({ ...probe.entry, ...probe.fields })
      .filter(([field, value]) => leavesOf({ [field]: value }).every(({ code }) => this.isConstantExpression(code)))
      .map(([field]) => `the field \`${field}\` is a constant, so it says nothing of the code. ${NO_CONSTANTS}`);
  }

  private parse(expression: string): Snippet {
    return parseSnippet(this.file.name, this.file.language.wrap.expression, expression);
  }

  private faultOfCode(code: string, snippet: Snippet, separators: string[]): string | undefined {
    const mention = tracerMention(code);
    if (mention) return `names the tracer: ${mention.message}`;
    // Java reads these before it looks for brackets and quotes.
    if (ESCAPED_ASCII.test(code)) return 'spells a plain character with \\u: write the character itself';
    if (!isWhole(snippet, separators)) return 'is not whole: check its brackets, quotes, commas and semicolons';
    const write = this.sharedWrite(snippet.root);
    const change = write ? `runs \`${firstLine(write)}\`` : this.changingCall(snippet.root);
    return change && `${change}. ${ONLY_READ}`;
  }

  private sharedWrite(node: SyntaxNode): SyntaxNode | undefined {
    return this.file.language.writes(node).find((write) => !write.local)?.node;
  }

  /** A call to one of the file's own functions that assigns. Where several have the name, all must. */
  private changingCall(node: SyntaxNode): string | undefined {
    for (const call of [...walk(node)].filter(isCall)) {
      const callees = this.file.functions.filter((callee) => isCallOf(call, callee));
      const [write, ...others] = callees.map((callee) => this.sharedWrite(bodyOf(callee)));
      if (write && others.every(Boolean)) {
        return `calls \`${firstLine(call)}\`, which runs \`${firstLine(write)}\` (line ${lineOf(write)})`;
      }
    }
    return undefined;
  }

  private helperNamed(name: string | undefined): TargetFunction | undefined {
    return this.helperFunctions.find((helper) => shortName(helper) === name);
  }

  private isConstant(nodes: SyntaxNode[], seen: string[] = []): boolean {
    return namesIn(nodes).every((name) => {
      const helper = this.helperNamed(name);
      if (!helper) return this.file.isConstantName(name);
      return seen.includes(name) || this.isConstant([...walk(bodyOf(helper))], [...seen, name]);
    });
  }

  private isConstantExpression(code: string): boolean {
    const { tokens } = this.parse(code);
    const [head] = tokens;
    const call = head && this.helperNamed(head.text) && ancestors(head).find(isCall);
    // A helper that returns a literal is constant whatever it is given.
    return this.isConstant(head && call && call.endIndex === tokens.at(-1)?.endIndex ? [head] : tokens);
  }
}
