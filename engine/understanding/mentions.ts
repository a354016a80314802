import type { Choice } from '../call/listening.js';
import type { Doubt, Naming, Term } from './language/findings.js';
import { ALIKE, likeness, type Sound, soundOf } from './language/sound-alike.js';
import { type Span, within } from './language/words.js';
import { isItem, knowsWord, type Menu, termsIn } from './menu.js';

/** A place where an utterance names a choice. */
export interface Mention extends Span {
  choice: Choice;
  by: 'phrase' | 'spoken_key' | 'ordinal';
  /** The phrase as the author wrote it. */
  written?: string[];
}

function atPlace(place: number, choices: Choice[]): Choice | undefined {
  const listed = choices.filter(({ position }) => position !== undefined);
  const keyed = (at: number) => choices.find(({ key }) => key === String(at));
  // The last option is known only where the keys count up from 1.
  const count = choices.filter(({ key = '' }) => /^[1-9]$/.test(key)).length;
  if (listed.length === 0) return place > 0 ? keyed(place) : count > 1 && !keyed(count + 1) ? keyed(count) : undefined;
  const wanted = place < 0 ? Math.max(...listed.map(({ position = 0 }) => position)) : place;
  return listed.find(({ position }) => position === wanted);
}

const covers = (outer: Span, inner: Span): boolean => outer.from <= inner.from && outer.to >= inner.to;
const length = ({ from, to }: Span): number => to - from;

/** Names and aliases, keys and ordinals, in the order said. A longer phrase hides those inside it. */
export function findMentions(terms: Term[], menu: Menu, keys: boolean): Mention[] {
  const found: Mention[] = [];
  for (const [from, { stem }] of terms.entries()) {
    for (const { choice, stems, words } of menu.byFirstStem.get(stem) ?? []) {
      const matches = stems.every((one, offset) => terms[from + offset]?.stem === one);
      if (matches) found.push({ choice, from, to: from + stems.length, by: 'phrase', written: words });
    }
  }
  const phrases = found.filter((one) => !found.some((other) => covers(other, one) && length(other) > length(one)));
  const numbered = keys ? findNumbers(terms, menu, phrases) : [];
  return [...phrases, ...numbered].sort((a, b) => a.from - b.from);
}

/** A number picks by key only if it is all that was asked for: "two please", but not "I have two dogs". */
function findNumbers(terms: Term[], { choices, language }: Menu, phrases: Mention[]): Mention[] {
  const { numberAt, keyCues, besideNumbers } = language.menus;
  const found = [...terms.keys()].flatMap((from): Mention[] => {
    const number = within(from, phrases) ? undefined : numberAt(terms, from);
    if (!number) return [];
    const choice = 'key' in number ? choices.find(({ key }) => key === number.key) : atPlace(number.place, choices);
    return choice ? [{ choice, from, to: from + 1, by: 'key' in number ? 'spoken_key' : 'ordinal' }] : [];
  });
  const explained = ({ word, filler }: Term, at: number) =>
    filler || besideNumbers.has(word) || within(at, [...phrases, ...found]);
  return terms.every(explained)
    ? found
    : found.filter(({ from }) => keyCues.has(terms[from - 1]?.word ?? '') && terms.length - from <= 2);
}

export interface Near extends Span {
  choice: Choice;
  score: number;
}

/** Recognisers split one word into two or three ("net work"). */
const MAX_WINDOW_WORDS = 4;
/** Shorter pieces occur inside too many words. */
const LEAST_PIECE_LETTERS = 4;
/** Shorter words that differ in one letter are different words: "bill", "bell". */
const LEAST_SURE_LETTERS = 6;
/** Same consonants and at most about one letter in three changed. */
export const SAME_SOUND = 0.85;

function compare(heard: Sound, phrase: Sound): number {
  const [short, long] = [heard.letters, phrase.letters];
  if (short === long) return 1;
  // The start of a word is often clipped by a barge-in: "work" for "network".
  const enough = short.length >= Math.max(LEAST_PIECE_LETTERS, long.length / 2);
  const piece = enough && (long.endsWith(short) || long.startsWith(short));
  if (Math.abs(short.length - long.length) > 3) return piece ? ALIKE : 0;
  // A wrong vowel in a short word ("nose" for "news") changes most of its letters.
  const sameConsonants = heard.codes[0] === phrase.codes[0] && short[0] === long[0] && short.length === long.length;
  const score = Math.max(likeness(heard, phrase), piece || sameConsonants ? ALIKE : 0);
  return long.length < LEAST_SURE_LETTERS ? Math.min(score, SAME_SOUND - 0.01) : score;
}

/** For each choice, the stretch of the utterance that sounds most like one of its phrases. Best first. */
export function findNearPhrases(terms: Term[], menu: Menu): Near[] {
  const best = new Map<Choice, Near>();
  for (let from = 0; from < terms.length; from++) {
    for (let to = from + 1; to <= Math.min(terms.length, from + MAX_WINDOW_WORDS); to++) {
      const window = terms.slice(from, to);
      if (window.every(({ filler }) => filler) || (terms.length > 2 && window[0]?.filler && window.at(-1)?.filler))
        continue;
      const heard = soundOf(window.map(({ word }) => word));
      if (heard.codes.length === 0 || heard.letters.length < 3) continue;
      for (const { choice, sound } of menu.phrases) {
        const score = compare(heard, sound);
        if (score >= ALIKE && score > (best.get(choice)?.score ?? 0)) best.set(choice, { choice, score, from, to });
      }
    }
  }
  return [...best.values()].sort((a, b) => b.score - a.score);
}

export type Context = Pick<Naming, 'kind' | 'echoes'> & { menu: Menu };

/** These tell what has happened, and leave the caller free to ask for something else in the same breath. */
export const isBackground = (rung: string | undefined): boolean =>
  rung === 'past' || rung === 'reported' || rung === 'negation';

export function namingOf(terms: Term[], choice: Choice, mention: Mention | undefined, context: Context): Naming {
  const { menu, echoes } = context;
  const { isVerbOfAction } = menu.language.menus;
  const isKnown = (term: Term) =>
    knowsWord(menu.examples, choice, term) ||
    menu.byStem.get(term.stem)?.includes(choice) === true ||
    echoes?.has(term.stem) === true;
  const kind = isItem(choice) || (mention && !mention.written) ? 'value' : context.kind;
  const [phrases, taught] = [menu.wordings.get(choice) ?? [], menu.examples.taught.has(choice)];
  const naming = { terms, kind, name: choice.name, isKnown, phrases, taught, echoes };
  if (mention) {
    const written = mention.written ?? terms.slice(mention.from, mention.to).map(({ word }) => word);
    return { ...naming, focus: mention, written };
  }
  const telling = [...terms.keys()].filter((at) => terms[at] && !terms[at].filler && isKnown(terms[at]));
  const from = telling.find((at) => isVerbOfAction(terms, at)) ?? telling[0] ?? terms.length - 1;
  return { ...naming, focus: { from, to: from + 1 } };
}

/** An option whose examples ask questions is there to answer them, and so with every other doubt. */
function isTaught(doubt: Doubt, choice: Choice, context: Context): boolean {
  const { language } = context.menu;
  return choice.examples.some((example) => {
    const terms = termsIn(example, language);
    if (doubt === 'question') return language.menus.isAsking(terms);
    return terms.length > 0 && language.menus.doubtsIn(namingOf(terms, choice, undefined, context)).includes(doubt);
  });
}

/** Why the utterance is no request for the choice that it points to, if it is none. */
export function doubtAbout(terms: Term[], choice: Choice, mention: Mention | undefined, context: Context) {
  const doubts = context.menu.language.menus.doubtsIn(namingOf(terms, choice, mention, context));
  return doubts.find((doubt) => !isTaught(doubt, choice, context));
}

/** Whether every word around a mention is accounted for. */
export const isExplained = (terms: Term[], mention: Mention, context: Context): boolean =>
  context.menu.language.menus.explains(namingOf(terms, mention.choice, mention, context));
