import {
  Document,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  type Pair,
  parseDocument,
  Scalar,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { UserError } from '../../adapters/user-error.js';
import { canonicalJson, isJsonObject, type Json } from '../../engine/json.js';
import type { Edit } from './types.js';

// Printing a parsed document would refold its text and respace its lists. So edits are spliced into the text, at the
// places that the parser reports, and every other byte stays as its author left it.

const parse = (text: string) => parseDocument(text, { merge: true });

export function valueIn(text: string, path: string[]): Json | undefined {
  let value: Json | undefined = parse(text).toJS();
  for (const key of path) value = isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
  return value;
}

/** On one line. Anything but plain words is quoted, so it means the same in a block and between brackets. */
function inline(value: Json): string {
  const document = new Document(value, { flow: true });
  visit(document, {
    Scalar(_key, node) {
      if (typeof node.value === 'string' && !/^[a-z\d][\w /.-]*$/i.test(node.value)) node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  const options = { lineWidth: 0, doubleQuotedAsJSON: true, flowCollectionPadding: isJsonObject(value) };
  return document.toString(options).trim();
}

const splice = (text: string, from: number, to: number, added: string): string =>
  text.slice(0, from) + added + text.slice(to);
const startOf = (node: unknown): number => (isNode(node) && node.range?.[0]) || 0;
const lineStart = (text: string, at: number): number => text.lastIndexOf('\n', at - 1) + 1;
const lineEnd = (text: string, at: number): number => at + text.slice(at).search(/\r?\n|$/);

/** Where a node's own text ends. A block's range runs on over the comments and blank lines after it. */
function endOf(text: string, node: unknown): number {
  if (isCollection(node) && !node.flow) return endOf(text, node.items.at(-1));
  if (isNode(node)) return text.slice(0, node.range?.[1]).trimEnd().length;
  return isPair(node) ? Math.max(endOf(text, node.key), endOf(text, node.value)) : 0;
}

/** Adds items, given as text, after a collection's last. */
function extend(text: string, collection: YAMLMap | YAMLSeq, items: string[]): string {
  const last = collection.items.at(-1);
  if (collection.flow) {
    const at = last === undefined ? startOf(collection) + 1 : endOf(text, last);
    return splice(text, at, at, `${last === undefined ? '' : ', '}${items.join(', ')}`);
  }
  const start = startOf(collection);
  const indent = ' '.repeat(text.slice(lineStart(text, start), start).replace('\uFEFF', '').length);
  const lead = `${text.includes('\r\n') ? '\r\n' : '\n'}${indent}${isSeq(collection) ? '- ' : ''}`;
  const at = lineEnd(text, endOf(text, last));
  return splice(text, at, at, items.map((item) => lead + item).join(''));
}

function replaceValue(text: string, { key, value: old }: Pair, value: Json): string {
  const oneLine =
    isNode(old) && !text.slice(endOf(text, key), startOf(old)).includes('\n') && startOf(old) < endOf(text, old);
  const from = oneLine ? startOf(old) : text.indexOf(':', endOf(text, key)) + 1;
  return splice(text, from, Math.max(from, endOf(text, old)), `${oneLine ? '' : ' '}${inline(value)}`);
}

function removePair(text: string, map: YAMLMap, pair: Pair): string {
  const [from, to] = [startOf(pair.key), endOf(text, pair)];
  if (map.flow) {
    const before = map.items[map.items.indexOf(pair) - 1];
    return before
      ? splice(text, endOf(text, before), to, '')
      : splice(text, from, to + (/^\s*,\s*/.exec(text.slice(to))?.[0].length ?? 0), '');
  }
  if (map.items.length === 1) return splice(text, from, to, '{}');
  return splice(text, lineStart(text, from), text.indexOf('\n', to) + 1 || text.length, '');
}

function withValue(base: Json | undefined, [key, ...rest]: string[], value: Json | undefined): Json | undefined {
  if (key === undefined) return value;
  const { [key]: old, ...others } = isJsonObject(base) ? base : {};
  const inner = withValue(old, rest, value);
  return inner === undefined ? others : { ...(isJsonObject(base) ? base : {}), [key]: inner };
}

/** What the edit leaves at its path. */
function resultOf(edit: Edit, old: Json | undefined): Json | undefined {
  if (edit.op !== 'append') return edit.op === 'set' ? edit.value : undefined;
  const items = [old ?? []].flat();
  return [...items, ...edit.values.filter((value) => !items.includes(value))];
}

function spliced(text: string, edit: Edit, old: Json | undefined, wanted: Json | undefined): string {
  let map: unknown = parse(text).contents;
  for (const [depth, key] of edit.path.entries()) {
    if (!isMap(map)) break;
    const pair = map.items.find((item) => isScalar(item.key) && String(item.key.value) === key);
    const rest = edit.path.slice(depth + 1);
    if (pair && rest.length > 0 && isMap(pair.value)) {
      map = pair.value;
      continue;
    }
    // From here down nothing is written out: it is absent, an alias, or merged in with `<<`.
    const value = withValue(valueIn(text, edit.path.slice(0, depth + 1)), rest, wanted);
    if (!pair) return value === undefined ? text : extend(text, map, [`${inline(key)}: ${inline(value)}`]);
    if (value === undefined) return removePair(text, map, pair);
    const grows = edit.op === 'append' && rest.length === 0;
    if (grows && isSeq(pair.value) && Array.isArray(value) && Array.isArray(old))
      return extend(text, pair.value, value.slice(old.length).map(inline));
    return replaceValue(text, pair, value);
  }
  return text;
}

/** The text with one edit made, and its comments and layout kept. */
export function applyEdit(text: string, edit: Edit): string {
  const old = valueIn(text, edit.path);
  const wanted = resultOf(edit, old);
  if (canonicalJson(old) === canonicalJson(wanted)) return text;
  const edited = spliced(text, edit, old, wanted);
  if (parse(edited).errors.length === 0 && canonicalJson(valueIn(edited, edit.path)) === canonicalJson(wanted))
    return edited;
  throw new UserError(`${edit.file}: "${edit.path.join('.')}" cannot be edited in place. Make that change by hand.`);
}
