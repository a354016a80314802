/** `reference`, as written in the file `from`, as a path from the root flow's folder: `./parts/verify.yaml`. */
export function resolvePath(from: string, reference: string): string {
  const parts: string[] = [];
  for (const part of [...from.split('/').slice(0, -1), ...reference.split(/[/\\]/)]) {
    if (part === '..' && parts.length > 0 && parts.at(-1) !== '..') parts.pop();
    else if (part !== '.' && part !== '') parts.push(part);
  }
  return (parts[0] === '..' ? '' : './') + parts.join('/');
}

/** The folder that holds a flow file, unless that is the root flow's. */
export const folderOf = (file: string): string | undefined => (file.includes('/') ? resolvePath(file, '.') : undefined);

export const withoutDot = (path: string): string => path.replace(/^\.\//, '');

export const isAbsolutePath = (reference: string): boolean => /^([/\\]|[A-Za-z]:)/.test(reference);
