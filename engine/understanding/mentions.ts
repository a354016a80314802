import type { Choice, Menu, Term } from './menu.js';
import { type Span, within } from './tokens.js';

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
