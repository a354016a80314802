import type { SlotType } from '../plan/plan.js';

export type CodeShape = Extract<SlotType, { type: 'code' }>;

/** Whether an upper-case letter or a digit may stand at a place in a code. */
export function fitsPlace({ pattern }: CodeShape, place: number, character: string): boolean {
  const wanted = pattern?.[place];
  return (wanted === 'A' ? /^[A-Z]$/ : wanted === '9' ? /^\d$/ : /^[A-Z\d]$/).test(character);
}

export const isCode = (shape: CodeShape, text: string): boolean =>
  text.length >= shape.minLength &&
  text.length <= shape.maxLength &&
  [...text].every((character, place) => fitsPlace(shape, place, character));

/** A made-up code that fits, for simulated callers. Each `seed` gives another. */
export function sampleCode({ pattern, minLength, maxLength }: CodeShape, seed = 0): string {
  const places = pattern ?? 'A9'.repeat(maxLength).slice(0, Math.max(minLength, Math.min(6, maxLength)));
  return [...places].map((place, at) => (place === '9' ? '123456789' : 'BCDFGJKLM').charAt((seed + at) % 9)).join('');
}

/** A code as a simulated caller says it, so that nothing more is waited for. */
export const sayCode = ({ maxLength }: CodeShape, code: string): string =>
  [...code].join(' ') + (code.length < maxLength ? ", that's all" : '');
