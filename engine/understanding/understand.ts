import type { Expectation, Heard, Listen, Meaning, Understand, Utterance } from '../call/listening.js';
import { canonicalJson } from '../json.js';
import { type Language, languageOf } from '../languages/understanding.js';
import { CERTAIN_CONFIDENCE, LEAST_CONFIDENCE, SURE_CONFIDENCE } from './confidence.js';
import { readAmendment, readChanges, withPartner } from './corrections.js';
import { keepEntry, keepingReadBack, readAhead, readKey, readPause } from './entry.js';
import { noMatch, readWords, targetsOf } from './read-words.js';
import { type Listening, saidOf, wordsOf } from './said.js';
import { hearUrgent } from './urgent.js';

const withoutLastYearDigit = (date: string): string => date.slice(0, 3) + date.slice(4);

/**
 * The reading to ask about, if a past date ends in a year such as 1990 and the recogniser had other readings.
 * "Ninety" may have been "nineteen", or have lost its "one". A reading that has that digit is the likelier.
 */
function withRoundYear({ expect, language }: Listen, best: Meaning, utterance: Utterance, readOthers: () => Meaning[]) {
  const { text, alternatives = [], confidence = 0 } = utterance;
  if (expect.kind !== 'slot' || alternatives.length === 0 || confidence >= CERTAIN_CONFIDENCE) return undefined;
  const { slot, shape } = expect.asked;
  if (shape.type !== 'date' || shape.range !== 'past') return undefined;
  const dateIn = (meaning: Meaning) => (meaning.kind === 'values' ? String(meaning.values[slot]) : '');
  const date = dateIn(best);
  const spoken = wordsOf(text, languageOf(language)).join('').replace(/\D+$/, '');
  if (date[3] !== '0' || !spoken.endsWith(date.slice(2, 4))) return undefined;
  const completes = (other: string) => other !== date && withoutLastYearDigit(other) === withoutLastYearDigit(date);
  return readOthers().find((other) => completes(dateIn(other))) ?? best;
}

/** Recognisers rank their readings, and those after the first few are noise. */
const MAX_ALTERNATIVES = 5;

function keyMeaning(listen: Listening, expect: Expectation, key: string): Meaning | undefined {
  const why = { rung: 'key' };
  if (expect.kind === 'slot') return readKey(listen, expect, key);
  if (expect.kind === 'option') {
    const option = expect.options.find((one) => one.key === key);
    return option && { kind: 'option', name: option.name, why };
  }
  if (expect.kind !== 'yes_no') return undefined;
  const { otherwise } = expect;
  if (otherwise.kind === 'option' && otherwise.options.some((one) => one.key !== undefined))
    return keyMeaning(listen, otherwise, key);
  return key === '1' || key === '2' ? { kind: 'answer', yes: key === '1', why } : undefined;
}

function understandKey(listen: Listening, key: string): Meaning {
  const own = keyMeaning(listen, listen.expect, key);
  const interrupt = listen.interrupts.find((one) => one.key === key);
  return own ?? (interrupt ? { kind: 'interrupt', name: interrupt.name, why: { rung: 'key' } } : noMatch('key'));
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

const differ = (a: Meaning, b: Meaning): boolean =>
  a.kind === 'values' && b.kind === 'values' && canonicalJson(a.values) !== canonicalJson(b.values);

/** A recogniser that mishears part of a number writes words in its place, so the reading with fewer is the likelier. */
const wordCount = (text: string, language: Language): number =>
  saidOf(text, language).words.filter((word) => /^[a-z]/.test(word) && !language.grammar.numberLinks.has(word)).length;

/** A reading that stands by itself. Any words make a name, so only other types can contradict one another. */
function weighSettled(best: Meaning, readOthers: () => Meaning[], utterance: Utterance, language: Language): Meaning {
  const { text, alternatives, confidence } = utterance;
  if (confidence !== undefined && confidence < SURE_CONFIDENCE)
    return doubted(best, readOthers().filter(isSettled).slice(0, 1), 'low_confidence');
  if (best.kind !== 'values' || best.why.rung === 'name' || (confidence ?? 0) >= CERTAIN_CONFIDENCE) return best;
  const others = readOthers();
  const strays = (at: number) => wordCount(alternatives?.[at] ?? '', language) - wordCount(text, language);
  const at = others.findIndex(
    (other, index) => isSettled(other) && differ(best, other) && (index === 0 || strays(index) <= 0),
  );
  const rival = others[at];
  return rival ? doubted(at === 0 && strays(at) < 0 ? rival : best, [], 'alternative') : best;
}

function understandSpeech(listen: Listening, utterance: Utterance): Meaning {
  const { text, alternatives = [], confidence } = utterance;
  const { expect } = listen;
  const type = expect.kind === 'slot' ? expect.asked.shape.type : undefined;
  const best = readWords(listen, text);
  const dictation = expect.kind === 'open' || type === 'text';
  if (dictation && best.kind !== 'interrupt') return best;
  if (confidence !== undefined && confidence < LEAST_CONFIDENCE) return noMatch('low_confidence');
  const readOthers = () => alternatives.slice(0, MAX_ALTERNATIVES).map((other) => readWords(listen, other));
  if (isSettled(best)) {
    const weighed = weighSettled(best, readOthers, utterance, languageOf(listen.language));
    const round = withRoundYear(listen, weighed, utterance, readOthers);
    return round ? doubted(round, [], 'round_year') : weighed;
  }
  // A misheard number may come out as a question: "when do you first May".
  const garbled = type === 'date' && best.why.rung === 'question';
  // Half a number is waiting for its other half, and a refusal is not to be undone by a reading that lost the "not".
  const waits = best.kind === 'check_in' || (best.kind === 'partial' && type !== 'date');
  if (waits || (best.kind === 'clarify' && !garbled) || best.why.rung === 'negated') return best;

  const others = readOthers();
  const other =
    others.find(isSettled) ??
    (best.kind === 'values' || garbled ? undefined : others.find(({ kind }) => kind === 'values'));
  if (!other) return best;
  // Where the digits were cut ("93 2009") is no longer in doubt once another reading cuts them the same way.
  const agreed = type === 'date' && best.kind === 'values' && other.kind === 'values' && !differ(best, other);
  if (agreed && best.why.rung !== 'unexplained' && (confidence ?? 1) >= SURE_CONFIDENCE) return other;
  return best.kind === 'unsure' ? doubted(best, [other], best.why.rung) : doubted(other, [], 'alternative');
}

/** An utterance in the light of the value in hand: one that is half entered, or one that is being read back. */
function understandInContext(listen: Listening, utterance: Utterance): Meaning {
  const { expect } = listen;
  const meaning = understandSpeech(listen, utterance);
  if (expect.kind === 'slot')
    return expect.entry
      ? keepEntry(expect, saidOf(utterance.text, languageOf(listen.language)), meaning)
      : withPartner(listen, utterance.text, meaning);
  const settled = meaning.kind === 'interrupt' || (meaning.kind === 'answer' && meaning.yes);
  if (settled || (utterance.confidence ?? 1) < LEAST_CONFIDENCE) return meaning;
  const readBack = expect.kind === 'yes_no' && expect.otherwise.kind === 'slot' ? expect.otherwise : undefined;
  const own = (readBack && readAmendment(listen, readBack, utterance.text)) ?? meaning;
  return readChanges(listen, utterance.text, own) ?? own;
}

function understandInput(listen: Listening, heard: Heard): Meaning {
  if (heard.kind === 'key') return understandKey(listen, heard.key);
  if (heard.kind === 'speech' && heard.ahead) return readAhead(listen, heard.text, heard.ahead) ?? noMatch('none');
  if (heard.kind === 'speech') return hearUrgent(listen, heard) ?? understandInContext(listen, heard);
  const { expect } = listen;
  return (expect.kind === 'slot' ? readPause(listen, expect) : undefined) ?? noMatch('pause');
}

/** What a key or an utterance means at a stage. Pure: the same under any host's zone and locale. */
export const understand: Understand = (listen, heard, now) =>
  keepingReadBack({ ...listen, now }, (unmarked) => understandInput(unmarked, heard));
