import { z } from 'zod';
import { isJsonObject, type Json } from '../../json.js';
import { type Problem, quote, suggest } from '../problem.js';
import { parseYaml } from './parse.js';
import { read } from './read.js';
import { CompileAborted, Spot } from './spot.js';

const KINDS: Record<string, string> = {
  string: 'text. Put it in quotes',
  boolean: 'true or false',
  number: 'a number',
  int: 'a whole number',
  array: 'a list, such as [a, b]',
  object: 'a map: write its keys below it, indented',
  record: 'a map: write its keys below it, indented',
};

/** For the kinds of issue whose stock wording speaks of JavaScript. An unknown key gets one fix a line. */
function explain(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_type') {
    return issue.input === undefined ? 'It is missing.' : `It should be ${KINDS[issue.expected] ?? issue.expected}.`;
  }
  if (issue.code === 'invalid_value') return suggest(String(issue.input), issue.values.map(String));
  if (issue.code !== 'unrecognized_keys') return undefined;
  const known = issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape) : [];
  return issue.keys.map((key) => suggest(key, known, 'Remove it, or check its indentation.')).join('\n');
}

function report(issue: z.core.$ZodIssue, top: Spot): void {
  const spot = issue.path.reduce<Spot>(
    (parent, step) => parent.at(typeof step === 'number' ? step : String(step)),
    top,
  );
  if (issue.code === 'unrecognized_keys') {
    const fixes = issue.message.split('\n');
    const where = spot === top ? 'at the top level' : `in ${spot.name}`;
    for (const [index, key] of issue.keys.entries()) {
      spot.at(key).error('unknown-key', `Unknown key ${quote(key)} ${where}. ${fixes[index]}`);
    }
  } else if (issue.code === 'invalid_union') {
    // The branch that got furthest is the one that the writer meant.
    const [meant = []] = issue.errors.toSorted((a, b) => progressOf(b) - progressOf(a));
    for (const inner of meant) report({ ...inner, path: [...issue.path, ...inner.path] }, top);
  } else if (spot.tree?.kind !== 'misread') {
    spot.error('invalid-value', `${spot.name}: ${issue.message}`);
  }
}

const progressOf = (issues: z.core.$ZodIssue[]) =>
  Math.max(...issues.map(({ code, path }) => path.length + (code === 'invalid_type' ? 0 : 1)));

/** A key with nothing after it, such as a section whose lines are all commented out, is a key not written. */
function withoutEmptyKeys(value: Json, spot: Spot, asWritten: string[]): Json {
  if (!isJsonObject(value) || asWritten.includes(String(spot.path[0]))) return value;
  const written = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(written.map(([key, item]) => [key, withoutEmptyKeys(item, spot.at(key), asWritten)]));
}

/**
 * Reads a YAML file that is not a flow with the flow language's own reader, so that YAML's traps are caught in the
 * same way. Under the top-level keys in `asWritten`, an empty value is kept as null.
 */
export function readDocument<Schema extends z.ZodType>(
  schema: Schema,
  { text, file, asWritten = [] }: { text: string; file: string; asWritten?: string[] },
): { data?: z.output<Schema>; top?: Spot; problems: Problem[] } {
  const problems: Problem[] = [];
  try {
    const top = parseYaml(text, new Spot(problems, file));
    if (!top) return { problems };
    const written = withoutEmptyKeys(read(z.unknown(), top) ?? {}, top, asWritten);
    const { data, error } = schema.safeParse(written, { error: explain });
    for (const issue of error?.issues ?? []) report(issue, top);
    return { data, top, problems };
  } catch (error) {
    if (error instanceof CompileAborted) return { problems };
    throw error;
  }
}
