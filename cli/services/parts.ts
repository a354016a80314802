import type { Context } from '../context.js';

type PartName = { [Name in keyof Context]: Context[Name] extends () => Promise<object> ? Name : never }[keyof Context];
type Parts = { [Name in PartName]: Awaited<ReturnType<Context[Name]>> };

/** Opens these parts of the context side by side. */
export async function openParts<Name extends PartName>(context: Context, ...names: Name[]): Promise<Pick<Parts, Name>> {
  return Object.fromEntries(await Promise.all(names.map(async (name) => [name, await context[name]()])));
}
