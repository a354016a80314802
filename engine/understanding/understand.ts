import type { Expectation, Heard, Listen, Meaning, Target, Understand, Utterance } from '../call/listening.js';
import { canonicalJson } from '../json.js';
import { readAmendment } from './amend.js';
import { readChanges, withPartner } from './changes.js';
import { readKey } from './collect.js';
import { CERTAIN_CONFIDENCE, LEAST_CONFIDENCE, SURE_CONFIDENCE } from './confidence.js';
import { keepEntry, keepingReadBack, readAhead, readPause } from './entry.js';
import { type Language, languageOf } from './language/language.js';
import { readWords } from './read-words.js';
import { withRoundYear } from './round-year.js';
import { saidOf } from './said.js';
import { hearUrgent } from './urgent.js';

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

const differ = (a: Meaning, b: Meaning): boolean =>
  a.kind === 'values' && b.kind === 'values' && canonicalJson(a.values) !== canonicalJson(b.values);

/** A recogniser that mishears part of a number writes words in its place, so the reading with fewer is the likelier. */
const wordCount = (text: string, language: Language): number =>
  saidOf(text, language).words.filter((word) => /^[a-z]/.test(word) && !language.grammar.numberLinks.has(word)).length;

/** A reading that stands by itself. Any words make a name, so only other types can contradict one another. */
function weighSettled(
  best: Meaning,
  readOthers: () => Meaning[],
  { text, alternatives, confidence }: Utterance,
  language: Language,
): Meaning {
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

function understandSpeech(listen: Listen, utterance: Utterance, now: number): Meaning {
  const { text, alternatives = [], confidence } = utterance;
  const { expect } = listen;
  const type = expect.kind === 'slot' ? expect.asked.shape.type : undefined;
  const best = readWords(listen, text, now);
  const dictation = expect.kind === 'open' || type === 'text';
  if (dictation && best.kind !== 'interrupt') return best;
  if (confidence !== undefined && confidence < LEAST_CONFIDENCE) return noMatch('low_confidence');
  const readOthers = () => alternatives.slice(0, MAX_ALTERNATIVES).map((other) => readWords(listen, other, now));
  if (isSettled(best)) {
    const weighed = weighSettled(best, readOthers, utterance, languageOf(listen.language));
    const round = withRoundYear(listen, weighed, utterance, readOthers);
    return round ? doubted(round, [], 'round_year') : weighed;
  }
  // A misheard number may come out as a question: "when do you first May".
  const garbled = type === 'date' && best.why.rung === 'question';
  // Half a number is waiting for its other half, and a refusal is not to be undone by a reading that lost the "not".
  if (
    best.kind === 'check_in' ||
    (best.kind === 'clarify' && !garbled) ||
    best.why.rung === 'negated' ||
    (best.kind === 'partial' && type !== 'date')
  )
    return best;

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
function understandInTurn(listen: Listen, utterance: Utterance, now: number): Meaning {
  const { expect } = listen;
  const meaning = understandSpeech(listen, utterance, now);
  if (expect.kind === 'slot')
    return expect.entry
      ? keepEntry(expect, saidOf(utterance.text, languageOf(listen.language)), meaning)
      : withPartner(listen, utterance.text, meaning, now);
  const settled = meaning.kind === 'interrupt' || (meaning.kind === 'answer' && meaning.yes);
  if (settled || (utterance.confidence ?? 1) < LEAST_CONFIDENCE) return meaning;
  const readBack = expect.kind === 'yes_no' && expect.otherwise.kind === 'slot' ? expect.otherwise : undefined;
  const own = (readBack && readAmendment(listen, readBack, utterance.text, now)) ?? meaning;
  return readChanges(listen, utterance.text, own, now) ?? own;
}

function understandInput(listen: Listen, heard: Heard, now: number): Meaning {
  if (heard.kind === 'key') return understandKey(listen, heard.key, now);
  if (heard.kind === 'speech' && heard.ahead) return readAhead(listen, heard.text, heard.ahead, now) ?? noMatch('none');
  if (heard.kind === 'speech') return hearUrgent(listen, heard) ?? understandInTurn(listen, heard, now);
  const { expect } = listen;
  return (expect.kind === 'slot' ? readPause(listen, expect, now) : undefined) ?? noMatch('pause');
}

/** What a key or an utterance means at a stage. Pure: the same under any host's zone and locale. */
export const understand: Understand = (listen, heard, now) =>
  keepingReadBack(listen, (unmarked) => understandInput(unmarked, heard, now));
