const BLOCK = /\{\{[\s\S]*?(?:\}\}|$)|\{%[\s\S]*?(?:%\}|$)/g;
/** A string literal, which is passed over, or `root.name` or `root['name']`. */
const REFERENCE = /"[^"]*"|'[^']*'|(?<![\w.])(\w+)(?:\.(\w+)|\[\s*(?:"([^"]*)"|'([^']*)')\s*\])/g;

/** The expression with each `root.name` replaced by what `replace` gives, if it gives anything. */
export function mapReferences(expression: string, replace: (root: string, name: string) => string | undefined): string {
  return expression.replace(REFERENCE, (whole, root?: string, dotted?: string, double?: string, single?: string) =>
    root === undefined ? whole : (replace(root, dotted ?? double ?? single ?? '') ?? whole),
  );
}

export const mapExpressions = (template: string, replace: (expression: string) => string): string =>
  template.replace(BLOCK, replace);

export const expressionsIn = (template: string): string[] => template.match(BLOCK) ?? [];
