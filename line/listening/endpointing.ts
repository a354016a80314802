import type { Expectation, Listen, Meaning } from '../../engine/call/listening.js';
import type { SlotType } from '../../engine/plan/plan.js';

/** How long a silence ends an answer. People pause for a second within a number, and longer while they dictate. */
const END_SILENCE_MS: Record<SlotType['type'] | Exclude<Expectation['kind'], 'slot'>, number> = {
  nothing: 700,
  option: 700,
  yes_no: 700,
  enum: 700,
  open: 900,
  name: 1_000,
  number: 1_200,
  money: 1_200,
  date: 1_200,
  time: 1_200,
  digits: 1_400,
  phone: 1_400,
  code: 1_600,
  email: 1_600,
  address: 1_600,
  text: 1_600,
};

/** An utterance is ended here even if the voice goes on, since a television never pauses. */
const MAX_UTTERANCE_MS = 20_000;
const MAX_DICTATION_MS = 90_000;

export const isDictation = (expect: Expectation): boolean =>
  expect.kind === 'open' || (expect.kind === 'slot' && expect.asked.shape.type === 'text');

export function endSilenceMs({ expect }: Listen): number {
  if (expect.kind !== 'slot') return END_SILENCE_MS[expect.kind];
  return expect.asked.endSilenceMs ?? END_SILENCE_MS[expect.asked.shape.type];
}

export const maxUtteranceMs = ({ expect }: Listen): number =>
  isDictation(expect) ? MAX_DICTATION_MS : MAX_UTTERANCE_MS;

/** Whether words are a whole answer, so that nothing is gained by waiting for more. */
export function isClear({ expect }: Listen, meaning: Meaning): boolean {
  if (isDictation(expect)) return false;
  if (meaning.kind === 'option' || meaning.kind === 'interrupt') return true;
  // A "no" is often followed by what the caller did mean.
  if (meaning.kind === 'answer') return meaning.yes;
  if (meaning.kind !== 'values' || meaning.unsure || expect.kind !== 'slot') return false;
  const { shape, endSilenceMs: authorsSilence } = expect.asked;
  if (authorsSilence !== undefined || expect.others.length > 0) return false;
  // A last letter may yet get its "as in boy".
  if (shape.type === 'code') return shape.pattern?.endsWith('9') === true;
  return (
    shape.type === 'yes_no' || shape.type === 'enum' || (shape.type === 'digits' && shape.minLength === shape.maxLength)
  );
}
