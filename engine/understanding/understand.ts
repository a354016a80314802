import type { Expectation, Listen, Meaning, Target, Understand, Utterance } from '../listening.js';
import { readEntry, readKey } from './collect.js';
import { LEAST_CONFIDENCE, SURE_CONFIDENCE } from './confidence.js';
import { readWords } from './read-words.js';

/** Recognisers rank their readings, and those after the first few are noise. */
const MAX_ALTERNATIVES = 5;

const noMatch = (rung: string): Meaning => ({ kind: 'no_match', why: { rung } });

function keyMeaning(listen: Listen, expect: Expectation, key: string, now: number): Meaning | undefined {
  const why = { rung: 'key' };
  if (expect.kind === 'slot') return readKey(listen, expect, key, now);
  if (expect.kind === 'option') {
    const option = expect.options.find((one) => one.key === key);
    return option && { kind: 'option', name: option.name, why };
  }
  if (expect.kind !== 'yes_no') return undefined;
  const { otherwise } = expect;
  if (otherwise.kind === 'option' && otherwise.options.some((one) => one.key !== undefined))
    return keyMeaning(listen, otherwise, key, now);
  return key === '1' || key === '2' ? { kind: 'answer', yes: key === '1', why } : undefined;
}

function understandKey(listen: Listen, key: string, now: number): Meaning {
  const own = keyMeaning(listen, listen.expect, key, now);
  const interrupt = listen.interrupts.find((one) => one.key === key);
  return own ?? (interrupt ? { kind: 'interrupt', name: interrupt.name, why: { rung: 'key' } } : noMatch('key'));
}

function targetsOf(meaning: Meaning): Target[] {
  if (meaning.kind === 'unsure') return meaning.candidates;
  return meaning.kind === 'option' || meaning.kind === 'interrupt' ? [{ kind: meaning.kind, name: meaning.name }] : [];
}

/** The same meaning as a question. A doubtful yes or no is simply asked for again. */
function doubted(meaning: Meaning, rivals: Meaning[], rung: string): Meaning {
  const why = { ...meaning.why, rung };
  if (meaning.kind === 'values') return { ...meaning, unsure: true, why };
  if (meaning.kind === 'answer') return noMatch(rung);
  if (targetsOf(meaning).length === 0) return meaning;
  const all = [meaning, ...rivals].flatMap(targetsOf);
  const candidates = all.filter(
    (one, at) => all.findIndex(({ kind, name }) => kind === one.kind && name === one.name) === at,
  );
  return { kind: 'unsure', candidates: candidates.slice(0, Math.max(2, targetsOf(meaning).length)), why };
}

const isSettled = (meaning: Meaning): boolean =>
  meaning.kind === 'values' ? !meaning.unsure : ['option', 'interrupt', 'answer'].includes(meaning.kind);

function understandSpeech(
  listen: Listen,
  { text, alternatives = [], confidence = 1 }: Utterance,
  now: number,
): Meaning {
  const { expect } = listen;
  const best = readWords(listen, text, now);
  const dictation = expect.kind === 'open' || (expect.kind === 'slot' && expect.asked.shape.type === 'text');
  if (dictation && (best.kind === 'words' || best.kind === 'values')) return best;
  if (confidence < LEAST_CONFIDENCE) return noMatch('low_confidence');
  if (isSettled(best) && confidence >= SURE_CONFIDENCE) return best;

  const others = alternatives.slice(0, MAX_ALTERNATIVES).map((other) => readWords(listen, other, now));
  const settled = others.filter(isSettled);
  const [other] = settled;
  if (best.kind === 'answer' && confidence < SURE_CONFIDENCE) return doubted(best, [], 'low_confidence');
  if (isSettled(best)) return doubted(best, settled.slice(0, 1), 'low_confidence');
  if (
    !other ||
    dictation ||
    best.kind === 'check_in' ||
    (best.kind === 'partial' && expect.kind === 'slot' && expect.asked.shape.type !== 'date')
  )
    return best;
  // A doubtful reading that the next one spells out in full ("12 to 78", "12 2 78") needs no question.
  const agrees =
    best.kind === 'values' && other.kind === 'values' && JSON.stringify(best.values) === JSON.stringify(other.values);
  if (agrees) return best;
  return best.kind === 'unsure' ? doubted(best, [other], best.why.rung) : doubted(other, [], 'alternative');
}

/** What a key or an utterance means at a stage. Pure: the same under any host's zone and locale. */
export const understand: Understand = (listen, heard, now) => {
  if (heard.kind === 'key') return understandKey(listen, heard.key, now);
  if (heard.kind === 'speech') return understandSpeech(listen, heard, now);
  const { expect } = listen;
  const ended =
    expect.kind === 'slot' && expect.entry
      ? readEntry(listen, expect, { entry: expect.entry, final: true }, now)
      : undefined;
  return ended ?? noMatch('pause');
};
