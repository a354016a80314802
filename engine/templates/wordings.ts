import { type Node, parseTemplate, pathOf } from './syntax.js';

/** Stands for a value that only a call has. */
export const UNKNOWN = '\uFFFC';
/** Past this, a template's other branches are rendered live. */
const MAX_WORDINGS = 256;

/** The texts that a `{{ }}` can print, if they are known ahead. */
export type KnownValues = (path: string[] | undefined, root: string | undefined) => string[] | undefined;

function rootOf(node: Node | undefined): string | undefined {
  return node?.type === 'MemberExpression' ? rootOf(node.object) : pathOf(node)?.[0];
}

function ofNode(node: Node | undefined, known: KnownValues): string[] {
  switch (node?.type) {
    case 'StringLiteral':
      return [String(node.value)];
    case 'Print':
      return ofNode(node.operand, known);
    case 'Ternary':
      return [...ofNode(node.trueExpr, known), ...ofNode(node.falseExpr, known)];
    case 'If':
      return [...ofBlock(node.body, known), ...ofBlock(node.alternate, known)];
    case 'For':
      return [...ofBlock(node.body, known), ...ofBlock(node.defaultBlock, known)];
    case 'Set':
    case 'Comment':
    case 'Macro':
    case 'Tick':
      return [''];
    default:
      return known(pathOf(node), rootOf(node)) ?? [UNKNOWN];
  }
}

function ofBlock(nodes: Node[] | undefined, known: KnownValues): string[] {
  return (nodes ?? []).reduce(
    (starts, node) => {
      const ends = ofNode(node, known).slice(0, MAX_WORDINGS);
      return ends.flatMap((end) => starts.map((start) => start + end)).slice(0, MAX_WORDINGS);
    },
    [''],
  );
}

/** Each way that a template can come out, with `UNKNOWN` where a call fills in a value. */
export const wordingsOf = (template: string, known: KnownValues): string[] =>
  ofBlock(parseTemplate(template).program.body, known);
