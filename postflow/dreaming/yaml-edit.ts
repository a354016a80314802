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

const hasId = (item: Json, id: string): boolean => isJsonObject(item) && 'id' in item && String(item.id) === id;

function childOf(value: Json | undefined, key: string): Json | undefined {
  if (Array.isArray(value)) return value.find((item) => hasId(item, key));
  return isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

/** Undefined if it is not YAML. The compiler has bounded what the aliases expand to. */
function dataOf(document: Document): Json | undefined {
  try {
    return document.toJS({ maxAliasCount: -1 });
  } catch {
    return undefined;
  }
}

export const valueIn = (text: string, path: string[]): Json | undefined => path.reduce(childOf, dataOf(parse(text)));

/** The whole file. Riff reads `007` and `+12025550100` as they are spelt, so here they are not numbers. */
function asWritten(text: string): Json | undefined {
  const document = parse(text);
  visit(document, {
    Scalar(_key, node) {
      if (typeof node.value === 'number' && String(node.value) !== node.source) node.value = node.source;
    },
  });
  return document.errors.length === 0 ? dataOf(document) : undefined;
}

/** A list such as a Playbook's checkpoints, whose items a path can name. */
export const isListById = (value: Json | undefined): boolean =>
  Array.isArray(value) && value.length > 0 && value.every((item) => isJsonObject(item) && 'id' in item);

/** Writes a value on one line. */
type Inline = (value: Json) => string;

const inlineJson: Inline = (value) => JSON.stringify(value, null, 1).replace(/\n */g, ' ');

/** Anything but plain words is quoted, so it means the same in a block and between brackets. */
function inlineYaml(value: Json): string {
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
const startOf = (node: unknown): number => (isPair(node) ? startOf(node.key) : (isNode(node) && node.range?.[0]) || 0);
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
    // Where each item has a line of its own, as in most JSON, so do the new ones.
    const gap = /\r?\n[ \t]*$/.exec(text.slice(0, startOf(last)))?.[0] ?? ' ';
    return splice(text, at, at, `${last === undefined ? '' : `,${gap}`}${items.join(`,${gap}`)}`);
  }
  const start = startOf(collection);
  const indent = ' '.repeat(text.slice(lineStart(text, start), start).replace('\uFEFF', '').length);
  const lead = `${text.includes('\r\n') ? '\r\n' : '\n'}${indent}${isSeq(collection) ? '- ' : ''}`;
  const at = lineEnd(text, endOf(text, last));
  return splice(text, at, at, items.map((item) => lead + item).join(''));
}

function replaceValue(text: string, { key, value: old }: Pair, value: string): string {
  const oneLine =
    isNode(old) && !text.slice(endOf(text, key), startOf(old)).includes('\n') && startOf(old) < endOf(text, old);
  const from = oneLine ? startOf(old) : text.indexOf(':', endOf(text, key)) + 1;
  return splice(text, from, Math.max(from, endOf(text, old)), `${oneLine ? '' : ' '}${value}`);
}

function removeItem(text: string, collection: YAMLMap | YAMLSeq, item: unknown): string {
  const items: unknown[] = collection.items;
  const [from, to] = [startOf(item), endOf(text, item)];
  if (collection.flow) {
    const before = items[items.indexOf(item) - 1];
    return before
      ? splice(text, endOf(text, before), to, '')
      : splice(text, from, to + (/^\s*,\s*/.exec(text.slice(to))?.[0].length ?? 0), '');
  }
  if (items.length === 1) return splice(text, startOf(collection), to, isMap(collection) ? '{}' : '[]');
  // The first key of a list's item shares its line with the dash.
  if (isMap(collection) && text.slice(lineStart(text, from), from).includes('-'))
    return splice(text, from, startOf(items[1]), '');
  return splice(text, lineStart(text, from), text.indexOf('\n', to) + 1 || text.length, '');
}

function withValue(base: Json | undefined, [key, ...rest]: string[], value: Json | undefined): Json | undefined {
  if (key === undefined) return value;
  if (Array.isArray(base)) {
    const items = base.some((item) => hasId(item, key)) ? base : [...base, { id: key }];
    return items.flatMap((item) => (hasId(item, key) ? (withValue(item, rest, value) ?? []) : [item]));
  }
  const { [key]: old, ...others } = isJsonObject(base) ? base : {};
  const inner = withValue(old, rest, value);
  return inner === undefined ? others : { ...(isJsonObject(base) ? base : {}), [key]: inner };
}

/** What the edit leaves at its path. */
function resultOf(edit: Edit, old: Json | undefined): Json | undefined {
  if (edit.op === 'remove') return undefined;
  if (edit.op !== 'append') return edit.op === 'default' ? (old ?? edit.value) : edit.value;
  const items = [old ?? []].flat();
  return [...items, ...edit.values.filter((value) => !items.map(canonicalJson).includes(canonicalJson(value)))];
}

function spliced(text: string, edit: Edit, old: Json | undefined, wanted: Json | undefined): string {
  const inline: Inline = /\.json$/i.test(edit.file) ? inlineJson : inlineYaml;
  let node: unknown = parse(text).contents;
  for (const [depth, key] of edit.path.entries()) {
    if (!isMap(node) && !isSeq(node)) break;
    const pair = isMap(node)
      ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === key)
      : undefined;
    const item = isSeq(node) ? node.items.find((each) => isMap(each) && String(each.get('id')) === key) : pair;
    const inner = pair ? pair.value : item;
    const rest = edit.path.slice(depth + 1);
    if (rest.length > 0 && isCollection(inner)) {
      node = inner;
      continue;
    }
    // From here down nothing is written out: it is absent, an alias, or merged in with `<<`.
    const value = withValue(valueIn(text, edit.path.slice(0, depth + 1)), rest, wanted);
    if (value === undefined) return item ? removeItem(text, node, item) : text;
    if (!item) return extend(text, node, [isSeq(node) ? inline(value) : `${inline(key)}: ${inline(value)}`]);
    if (!pair) return splice(text, startOf(item), endOf(text, item), inline(value));
    const grows = edit.op === 'append' && rest.length === 0;
    if (grows && isSeq(inner) && Array.isArray(value) && Array.isArray(old))
      return extend(text, inner, value.slice(old.length).map(inline));
    return replaceValue(text, pair, inline(value));
  }
  return text;
}

/**
 * The text with one edit made, and its comments and layout kept. It is refused if any other value would change, as one
 * does that is an alias of the edited part.
 */
export function applyEdit(text: string, edit: Edit): string {
  const old = valueIn(text, edit.path);
  const wanted = resultOf(edit, old);
  if (canonicalJson(old) === canonicalJson(wanted)) return text;
  const edited = spliced(text, edit, old, wanted);
  const before = asWritten(text);
  const meant = withValue(before, edit.path, resultOf(edit, edit.path.reduce(childOf, before)));
  if (canonicalJson(asWritten(edited)) === canonicalJson(meant)) return edited;
  const why = /[&*]\w/.test(text) ? ' An anchor (&) or an alias (*) may tie it to another part of the file.' : '';
  throw new UserError(
    `${edit.file}: "${edit.path.join('.')}" cannot be edited in place.${why} Make that change by hand.`,
  );
}
