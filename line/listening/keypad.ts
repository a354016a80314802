import type { Output } from '../output.js';
import type { KeyPress } from '../transport.js';

/** A dialler's stored string comes in one burst. No finger keeps up 15 a second. */
const BURST = 64;
const PER_SECOND = 15;
const REMEMBERED = 256;
/** How long a key waits for one that it overtook. */
const REORDER_MS = 60;

/** Lets each key and typed line through once, in order, and at a rate that a person could make. */
export class Keypad {
  deadline: number | undefined;
  private readonly seen = new Set<string>();
  private waiting: KeyPress[] = [];
  private allowance = { left: BURST, at: 0 };

  constructor(
    private readonly output: Output,
    private readonly pressed: (key: string, now: number) => void,
  ) {}

  press(press: KeyPress, now: number): void {
    if (!this.admits(press.id, now)) return;
    this.waiting.push(press);
    if (press.order?.early) this.deadline ??= now + REORDER_MS;
    else this.release(now);
  }

  tick(now: number): void {
    if (now >= (this.deadline ?? Infinity)) this.release(now);
  }

  release(now: number): void {
    const presses = this.waiting.sort(({ order: a }, { order: b }) =>
      a && b ? a.at - b.at || a.sequence - b.sequence : 0,
    );
    this.waiting = [];
    this.deadline = undefined;
    for (const { key } of presses) this.pressed(key, now);
  }

  admits(id: string | undefined, now: number): boolean {
    if (id !== undefined && this.seen.has(id)) return false;
    const left = Math.min(BURST, this.allowance.left + ((now - this.allowance.at) * PER_SECOND) / 1000);
    this.allowance = { left: left < 1 ? left : left - 1, at: now };
    if (left < 1) {
      const message = `Keys and typed lines past ${PER_SECOND} a second were dropped.`;
      this.output.warn('key_rate', message);
      return false;
    }
    if (id !== undefined) this.seen.add(id);
    const [oldest] = this.seen;
    if (oldest !== undefined && this.seen.size > REMEMBERED) this.seen.delete(oldest);
    return true;
  }
}
