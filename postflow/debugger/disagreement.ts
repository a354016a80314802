import { distance } from 'fastest-levenshtein';
import { hasSealed, MASK } from '../../engine/sealed.js';
import { planOf } from '../../engine/step.js';
import { speakName } from '../../engine/wording/values.js';
import type { Evidence } from '../archive/types.js';
import { clockOf, type EventOf, ofType, stateOf } from './timeline.js';

/** Dictation slips on single words, and recognisers write numbers differently, so neither is compared by spelling. */
const MIN_WORDS = 4;
const MIN_LIKENESS = 0.4;

const plain = (text: string): string => ` ${(text.toLowerCase().match(/[\p{L}\p{N}']+/gu) ?? []).join(' ')} `;
const isSentence = (text: string): boolean => text.trim().split(' ').length >= MIN_WORDS && !/\d/.test(text);

/** Utterances that the backup transcript heard as other words, or as another of the menu's options. */
export function disagreements(evidence: Evidence): { heard: EventOf<'transcription'>; backup: string }[] {
  const ms = clockOf(evidence);
  const { states } = planOf(evidence.record.start);
  const spans = evidence.backup.filter(({ channel }) => channel === 'caller');
  return ofType(evidence.events, 'transcription').flatMap((heard) => {
    const { meaning, source, text, visit_id } = heard;
    const during = spans.filter(
      ({ start_ms, end_ms }) => start_ms < ms(heard.ended_at) && end_ms > ms(heard.started_at),
    );
    if (source === 'typed' || text === MASK || hasSealed(text) || during.length === 0) return [];
    const backup = during.map((span) => span.text).join(' ');
    const [live, again] = [plain(text), plain(backup)];
    const state = states[stateOf(visit_id)];
    const named = (state?.kind === 'choose' ? state.options : []).filter(({ name, aliases }) =>
      [speakName(name), ...aliases].some((phrase) => again.includes(plain(phrase))),
    );
    const otherOption =
      meaning.kind === 'option' &&
      named.length > 0 &&
      !named.some(({ name }) => name === meaning.name) &&
      live !== again;
    const likeness = 1 - distance(live, again) / Math.max(live.length, again.length);
    return otherOption || (isSentence(live) && isSentence(again) && likeness < MIN_LIKENESS) ? [{ heard, backup }] : [];
  });
}
