import type { Expectation, Listen } from '../engine/call/listening.js';
import type { CallState } from '../engine/call/state.js';
import type { Phrasing } from '../engine/plan/plan.js';
import type { Line } from './line.js';
import type { Caption, Status } from './transport.js';

const YES_NO = [
  { name: 'yes', key: '1' },
  { name: 'no', key: '2' },
];

function choices(expect: Expectation): Pick<Phrasing, 'name' | 'key'>[] {
  if (expect.kind === 'option') {
    return expect.options.map(({ name, key, aliases, position }) => ({ key, name: (position && aliases[0]) || name }));
  }
  if (expect.kind === 'yes_no') return expect.otherwise.kind === 'option' ? choices(expect.otherwise) : YES_NO;
  if (expect.kind !== 'slot') return [];
  const { shape } = expect.asked;
  return shape.type === 'enum' ? shape.values : shape.type === 'yes_no' ? YES_NO : [];
}

/** The keys that mean something. A question's own keys win over interrupts. */
function keysOf({ expect, interrupts }: Listen): Status['keys'] {
  const keyed = expect.kind === 'slot' && !['text', 'name', 'email', 'address'].includes(expect.asked.shape.type);
  const names = new Map<string, string>();
  for (const { key, name } of [...choices(expect), ...(keyed ? [] : interrupts)]) {
    if (key !== undefined && !names.has(key)) names.set(key, name);
  }
  return [...names].map(([key, name]) => ({ key, name }));
}

/** What a phone with a screen is shown. */
export class Display {
  /** They wait for the audio that the same input starts. */
  readonly captions: Caption[] = [];
  private shown = '';

  /** The captions that waited, and the status if it has changed. */
  changes({ activity: line, counts }: Line, { stage, visit }: CallState): (Caption | Status)[] {
    const captions = this.captions.splice(0);
    const shown = `${line} ${stage.id} ${counts.heard} ${counts.timeouts}`;
    if (shown === this.shown) return captions;
    this.shown = shown;
    const keys = keysOf(stage.listen);
    return [...captions, { type: 'status', line, state: visit.state, stage: stage.id, keys, ...counts }];
  }
}
