import { isFiller } from './language/english/common-words.js';
import { DIGIT_HOMOPHONES } from './language/english/number-words.js';
import type { Choice, Menu, Term } from './menu.js';
import { type Span, wordSet } from './tokens.js';

/** A place where an utterance names a choice. */
export interface Mention extends Span {
  choice: Choice;
  by: 'phrase' | 'spoken_key' | 'ordinal';
}

const KEY_WORDS = new Map(Object.entries({ star: '*', asterisk: '*', pound: '#', hash: '#' }));
const KEY_CUES = wordSet('press pressed option number choice');
/** After these, "one" is the digit. After other words it is a pronoun: "that one", "the weather one". */
const BEFORE_DIGIT_ONE =
  wordSet(`press pressed option number choice want take like choose pick select said say with for mean meant
  no not is do try yes yeah okay oh well please actually sorry just me and or but maybe`);

function keyAt(terms: Term[], at: number): string | undefined {
  const term = terms[at];
  if (!term) return undefined;
  const before = terms[at - 1]?.word;
  if (term.word === '1' && before && !term.opensClause && !BEFORE_DIGIT_ONE.has(before)) return undefined;
  if (/^\d+$/.test(term.word)) return term.word;
  const alone = terms.every((other) => other === term || other.word === 'please' || KEY_CUES.has(other.word));
  return alone ? (KEY_WORDS.get(term.word) ?? DIGIT_HOMOPHONES.get(term.word)) : undefined;
}

function byOrdinal(word: string, choices: Choice[]): Choice | undefined {
  const items = choices.filter(({ position }) => position !== undefined);
  if (word === 'last') return items.at(-1);
  const place = /^(\d+)th$/.exec(word)?.[1];
  if (!place) return undefined;
  return items.length > 0
    ? items.find(({ position }) => position === Number(place))
    : choices.find(({ key }) => key === place);
}

const covers = (outer: Span, inner: Span): boolean => outer.from <= inner.from && outer.to >= inner.to;
const length = ({ from, to }: Span): number => to - from;

/** Names and aliases, keys and ordinals, in the order said. A longer phrase hides those inside it. */
export function findMentions(terms: Term[], menu: Menu, keys: boolean): Mention[] {
  const found: Mention[] = [];
  for (const [from, { stem }] of terms.entries()) {
    for (const { choice, stems } of menu.byFirstStem.get(stem) ?? []) {
      const matches = stems.every((one, offset) => terms[from + offset]?.stem === one);
      if (matches) found.push({ choice, from, to: from + stems.length, by: 'phrase' });
    }
  }
  const phrases = found.filter((one) => !found.some((other) => covers(other, one) && length(other) > length(one)));
  const numbered = keys ? findNumbers(terms, menu, phrases) : [];
  return [...phrases, ...numbered].sort((a, b) => a.from - b.from);
}

/** A number picks by key only if it is all that was asked for: "two please", but not "I have two dogs". */
function findNumbers(terms: Term[], { choices }: Menu, phrases: Mention[]): Mention[] {
  const free = (at: number) => !phrases.some((phrase) => covers(phrase, { from: at, to: at + 1 }));
  const found: Mention[] = [];
  for (const [from, { word }] of terms.entries()) {
    if (!free(from)) continue;
    const key = keyAt(terms, from);
    const choice = key === undefined ? byOrdinal(word, choices) : choices.find((one) => one.key === key);
    const next = terms[from + 1];
    const counts = next && !next.opensClause && /^(more|questions?|things?)$/.test(next.word);
    const adverb = word === '1th' && from > 0 && !terms[from]?.determined;
    if (choice && !counts && !adverb)
      found.push({ choice, from, to: from + 1, by: key === undefined ? 'ordinal' : 'spoken_key' });
  }
  const explained = (term: Term, at: number) =>
    isFiller(term.word) || /^(not|1)$/.test(term.word) || !free(at) || found.some(({ from }) => from === at);
  return terms.every(explained)
    ? found
    : found.filter(({ from }) => KEY_CUES.has(terms[from - 1]?.word ?? '') && terms.length - from <= 2);
}
