import { type Draft, NOWHERE } from '../draft.js';
import { nearest, quote } from '../problem.js';
import type { Read } from '../source/read.js';
import type { Spot } from '../source/spot.js';
import type { checkpointSchema, pipelineSchema, playbookSchema, toolSchema } from './schema.js';

export type PlaybookFile = Read<typeof playbookSchema>;
export type Checkpoint = Read<typeof checkpointSchema>;
export type Tool = Read<typeof toolSchema>;

function byId<Item extends { id?: string; $: Spot }>(items: Item[] = [], prefix = ''): Map<string, Item> {
  const found = new Map<string, Item>();
  for (const item of items.filter(({ id }) => id !== undefined)) {
    const first = found.get(prefix + item.id);
    if (first)
      item.$.error('duplicate-id', `The id "${item.id}" is already used on line ${first.$.line}. Rename one of them.`);
    else found.set(prefix + item.id, item);
  }
  return found;
}

/** A map as it is kept in a plan, with `blank` for each value that was left out. */
export const recordOf = <T>(written: Map<string, T | undefined> | undefined, blank: T): Record<string, T> =>
  Object.fromEntries([...(written ?? [])].map(([key, value]) => [key, value ?? blank]));

/** A Playbook's parts by name, and the checking of references to them. */
export class Book {
  /** By `journey.id`, in the file's order. */
  readonly checkpoints = new Map<string, Checkpoint>();
  readonly tools: Map<string, Tool>;
  readonly pipelines: Map<string, Read<typeof pipelineSchema>>;

  constructor(
    readonly file: PlaybookFile,
    readonly draft: Draft,
    readonly isSimple: boolean,
  ) {
    if (file.journeys?.size === 0)
      file.$.at('journeys').error('missing-key', '"journeys" is empty. Add one, with checkpoints.');
    for (const [name, journey] of file.journeys ?? []) {
      if (name.includes('.'))
        journey?.$.error('invalid-name', `The journey ${quote(name)} has a dot in its name. Remove it.`);
      if (journey?.checkpoints?.length === 0)
        journey.$.error('missing-key', `${journey.$.name} is empty. Add a checkpoint.`);
      for (const entry of byId(journey?.checkpoints, `${name}.`)) this.checkpoints.set(...entry);
    }
    this.tools = byId(file.tools);
    this.pipelines = byId(file.pipelines);
  }

  /** A wrong reference gives its likely meaning, so that one slip does not make other checkpoints look unreachable. */
  target(ref: string | undefined, spot: Spot): string {
    if (ref === undefined) return NOWHERE;
    if (this.checkpoints.has(ref)) return ref;
    const refs = [...this.checkpoints.keys()];
    const meant = refs.find((known) => known.endsWith(`.${ref}`));
    const bare = `${quote(ref)} has no journey, and a reference is always journey.id.`;
    if (meant) spot.error('ref-without-journey', `${bare} Write "${meant}".`);
    else spot.undeclared('checkpoint', ref, refs, 'Or add it.', 'unknown-target');
    return meant ?? nearest(ref, refs) ?? NOWHERE;
  }

  has(kind: 'tools' | 'pipelines', id: string | undefined, spot: Spot): id is string {
    if (id === undefined) return false;
    if (this[kind].has(id)) return true;
    const noun = kind.slice(0, -1);
    spot.undeclared(noun, id, this[kind].keys(), `Or add it under "${kind}".`, `unknown-${noun}`);
    return false;
  }

  /** With `multi_entity`, the slots of anyone but the caller are stored as `entity:name`. */
  slotName({ entity = 'caller' }: Checkpoint, slot: string): string {
    return this.file.multi_entity && entity !== 'caller' ? `${entity}:${slot}` : slot;
  }

  usesKnowledge({ uses_kb, guidance = '' }: Checkpoint): boolean {
    return Boolean(this.file.knowledge_base) && (uses_kb ?? guidance.includes('knowledge_base'));
  }
}
