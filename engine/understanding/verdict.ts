import type { Listen, Meaning, Utterance, Why } from '../call/listening.js';
import type { Json } from '../json.js';
import { understand } from './understand.js';

/** What `riff match` prints for an utterance. */
export interface Verdict {
  verdict: 'match' | 'confirm' | 'no_match';
  /** The option's or interrupt's name, or the asked slot's value. */
  value: Json;
  why: Why & { reason?: string };
  /** With `confirm`, when the question would be "which one?". */
  candidates?: string[];
  /** Every slot that was filled, when there is another besides the asked one. */
  slots?: Record<string, Json>;
  /** The value names an interrupt. */
  interrupt?: true;
}

/** The meaning of an utterance after which the caller says no more. */
function settle(listen: Listen, utterance: Utterance, now: number): Meaning {
  const meaning = understand(listen, { kind: 'speech', ...utterance }, now);
  if (meaning.kind !== 'partial' || listen.expect.kind !== 'slot' || !meaning.entry) return meaning;
  return understand({ ...listen, expect: { ...listen.expect, entry: meaning.entry } }, { kind: 'pause' }, now);
}

export function verdictOn(listen: Listen, utterance: Utterance, now: number): Verdict {
  const meaning = settle(listen, utterance, now);
  const { why } = meaning;
  switch (meaning.kind) {
    case 'option':
      return { verdict: 'match', value: meaning.name, why };
    case 'interrupt':
      return { verdict: 'match', value: meaning.name, why, interrupt: true };
    case 'unsure': {
      const candidates = meaning.candidates.map(({ name }) => name);
      return { verdict: 'confirm', value: candidates[0] ?? null, why, ...(candidates.length > 1 && { candidates }) };
    }
    case 'values': {
      const asked = listen.expect.kind === 'slot' ? listen.expect.asked.slot : '';
      const value = meaning.values[asked];
      const slots = Object.keys(meaning.values).some((slot) => slot !== asked) && { slots: meaning.values };
      const verdict = value === undefined ? 'no_match' : meaning.unsure ? 'confirm' : 'match';
      return { verdict, value: value ?? null, why, ...slots };
    }
    case 'invalid':
      return { verdict: 'no_match', value: null, why: { ...why, reason: meaning.reason } };
    case 'clarify':
      return { verdict: 'no_match', value: null, why: { ...why, reason: meaning.reply } };
    case 'partial':
      return { verdict: 'no_match', value: null, why: { ...why, reason: meaning.ask } };
    default:
      return { verdict: 'no_match', value: null, why };
  }
}
