import type { ParsedNode, YAMLMap } from 'yaml';
import { Composer, type CST, type Document, isAlias, isMap, isScalar, isSeq, Lexer, LineCounter, Parser } from 'yaml';
import { MAX_ALIASED_VALUES, MAX_FILE_BYTES, MAX_NESTING_LEVELS } from '../limits.js';
import { quote } from '../problem.js';
import type { Spot } from './spot.js';
import { quoteUnreadableText, reportStrayCharacters } from './traps.js';
import type { Tree } from './tree.js';

/** One slip in indentation makes the parser stumble on many lines after it. */
const SYNTAX_ERRORS_SHOWN = 3;
const TOO_DEEP = `This is nested more than ${MAX_NESTING_LEVELS} levels deep. Flatten it.`;

interface Parsed {
  text: string;
  document: Document.Parsed;
  lineAt(offset: number): number;
}

/** The top of a file, or nothing if it is not YAML. */
export function parseYaml(text: string, file: Spot): Spot | undefined {
  if (text.length > MAX_FILE_BYTES) {
    file.refuse('limit', `The file is larger than ${MAX_FILE_BYTES / 1024} KiB. Move data out of it, into a tool.`);
  }
  let parsed = compose(text.replace(/\r\n?/g, '\n'), file);
  if (parsed.document.errors.length > 0) {
    const failing = new Set(parsed.document.errors.map(({ pos }) => parsed.lineAt(pos[0])));
    parsed = compose(quoteUnreadableText(parsed.text, failing, file), file);
  }
  const { document, lineAt } = parsed;
  if (document.errors.length > 0) {
    const shown = reportStrayCharacters(parsed.text, file) ? [] : document.errors.slice(0, SYNTAX_ERRORS_SHOWN);
    for (const { pos, message } of shown) {
      file
        .onLine(lineAt(pos[0]))
        .error('yaml-syntax', `${message.slice(0, 200)}. Check the indentation, brackets and quotes here.`);
    }
    return undefined;
  }
  return file.holding(new TreeBuilder(parsed, file).build(document.contents, 1, 0));
}

function compose(text: string, file: Spot): Parsed {
  const lines = new LineCounter();
  lines.addNewLine(0);
  const lineAt = (offset: number) => lines.linePos(Math.min(offset, Math.max(0, text.length - 1))).line;
  const parser = new Parser(lines.addNewLine);
  const tokens: CST.Token[] = [];
  for (const lexeme of new Lexer().lex(text)) {
    tokens.push(...parser.next(lexeme));
    if (parser.stack.length > MAX_NESTING_LEVELS + 2) file.onLine(lineAt(parser.offset)).refuse('limit', TOO_DEEP);
  }
  tokens.push(...parser.end());
  // The library's own check for repeated keys is quadratic, so TreeBuilder makes it.
  const composer = new Composer({ schema: 'failsafe', uniqueKeys: false });
  const written = [...composer.compose(tokens, true, text.length)];
  const [document = written[0], second] = written.filter(
    ({ contents }) => contents && !(isScalar(contents) && contents.source === ''),
  );
  if (!document) throw new Error('The YAML composer gave no document.');
  if (second) {
    file.onLine(lineAt(second.range[0])).refuse('yaml-syntax', 'A second document starts here. Remove the "---" line.');
  }
  return { text, document, lineAt };
}

class TreeBuilder {
  private readonly anchors = new Map<string, { tree: Tree; values: number; height: number }>();
  private values = 0;
  private aliasedValues = 0;
  private deepest = 0;

  constructor(
    private readonly parsed: Parsed,
    private readonly file: Spot,
  ) {}

  build(node: ParsedNode | null, line: number, depth: number): Tree {
    if (node === null) return { kind: 'scalar', line, text: '', plain: true };
    if (isAlias(node)) return this.expand(node.source, line, depth);
    const [valuesBefore, deepestBefore] = [this.values++, this.deepest];
    this.deepest = depth;
    const tree = this.convert(node, line, depth);
    if (node.anchor) {
      this.anchors.set(node.anchor, { tree, values: this.values - valuesBefore, height: this.deepest - depth });
    }
    this.deepest = Math.max(this.deepest, deepestBefore);
    return tree;
  }

  private convert(node: ParsedNode, line: number, depth: number): Tree {
    if (node.tag && !node.tag.startsWith('tag:yaml.org')) {
      return this.trap(line, `YAML reads ${quote(node.tag)} as a tag and drops it. Put the whole text in quotes.`);
    }
    if (isMap(node)) return this.mapping(node, line, depth);
    if (isSeq(node)) {
      const items = node.items.map((item) => this.build(item, this.lineOf(item, line), depth + 1));
      return { kind: 'list', line, items, inline: node.flow === true };
    }
    const plain = isScalar(node) && node.type === 'PLAIN' && !node.tag?.endsWith(':str');
    const text = isScalar(node) ? node.source : '';
    const trailing = /[ \t]*#.*/y;
    trailing.lastIndex = node.range[1];
    return { kind: 'scalar', line, text, plain, comment: plain ? trailing.exec(this.parsed.text)?.[0] : undefined };
  }

  private mapping(node: YAMLMap.Parsed, line: number, depth: number): Tree {
    const entries = new Map<string, Tree>();
    const merged: Tree[] = [];
    let previous: Tree | undefined;
    for (const { key, value } of node.items) {
      if (!isScalar(key)) {
        return this.trap(line, 'YAML reads a leading "{{" as a map. Put the whole template in quotes: "{{ ... }}".');
      }
      const keyLine = this.lineOf(key, line);
      if (node.flow && value === null && previous?.kind === 'scalar' && previous.plain && previous.text !== '') {
        const whole = quote(`${previous.text}, ${key.source}`);
        this.file.onLine(keyLine).slip('yaml-trap', `Inside { }, a comma ends the text. Put it in quotes: ${whole}.`);
        continue;
      }
      previous = this.build(value, keyLine, depth + 1);
      const first = entries.get(key.source);
      if (key.source === '<<' && key.type === 'PLAIN') {
        merged.push(...(previous.kind === 'list' ? previous.items : [previous]));
        continue;
      }
      if (first) {
        const message = `${quote(key.source)} is already written on line ${first.line}. Rename or remove one of them.`;
        this.file.onLine(keyLine).slip('duplicate-key', message);
      }
      entries.set(key.source, previous);
    }
    for (const base of merged) {
      if (base.kind === 'map') for (const [key, tree] of base.entries) entries.set(key, entries.get(key) ?? tree);
      else if (base.kind !== 'misread') this.file.onLine(base.line).error('yaml-syntax', '"<<" can only merge maps.');
    }
    return { kind: 'map', line, entries };
  }

  private expand(name: string, line: number, depth: number): Tree {
    const anchor = this.anchors.get(name);
    if (!anchor) {
      return this.trap(
        line,
        `YAML reads ${quote(`*${name}`)} as an alias, and none is defined. Put the text in quotes.`,
      );
    }
    this.values += anchor.values;
    this.aliasedValues += anchor.values;
    this.deepest = Math.max(this.deepest, depth + anchor.height);
    const here = this.file.onLine(line);
    if (this.deepest > MAX_NESTING_LEVELS) here.refuse('limit', TOO_DEEP);
    if (this.aliasedValues > MAX_ALIASED_VALUES) {
      here.refuse('limit', `Aliases expand to more than ${MAX_ALIASED_VALUES} values. Use fewer, or smaller ones.`);
    }
    return { ...anchor.tree, line };
  }

  private lineOf(node: ParsedNode | null, otherwise: number): number {
    return node?.range ? this.parsed.lineAt(node.range[0]) : otherwise;
  }

  private trap(line: number, message: string): Tree {
    this.file.onLine(line).error('yaml-trap', message);
    return { kind: 'misread', line };
  }
}
