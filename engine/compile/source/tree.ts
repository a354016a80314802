import type { Json } from '../../json.js';

/** YAML with aliases expanded and lines kept. A scalar stays text until a schema says what it should be. */
export type Tree =
  | Scalar
  /** `inline`: written in brackets, where a comma ends an item. */
  | { kind: 'list'; line: number; items: Tree[]; inline: boolean }
  | { kind: 'map'; line: number; entries: Map<string, Tree> }
  /** Its problem has been reported already. */
  | { kind: 'misread'; line: number };

export interface Scalar {
  kind: 'scalar';
  /** For a value in a map, the line of its key. */
  line: number;
  text: string;
  /** Written without quotes. */
  plain: boolean;
  /** What follows on the line from the spaces before a `#`. */
  comment?: string;
}

/** Only what arithmetic would print: `+13125550100`, `02139`, `1e5` and twenty-digit ids are text. */
const NUMBER = /^-?(0|[1-9]\d{0,14})(\.\d+)?$|^-?\.\d+$/;

export function scalarValue({ text, plain }: Scalar): Json {
  if (!plain) return text;
  if (/^(|~|null|Null|NULL)$/.test(text)) return null;
  if (/^(true|True|TRUE|false|False|FALSE)$/.test(text)) return text.toLowerCase() === 'true';
  return NUMBER.test(text) ? Number(text) : text;
}

export const isEmpty = (tree: Tree): boolean => tree.kind === 'scalar' && scalarValue(tree) === null;
