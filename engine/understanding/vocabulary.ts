import type { Expectation, Listen } from '../listening.js';
import type { Phrasing } from '../plan.js';
import { DIGIT_WORDS, ORDINAL_WORDS } from './language/english/number-words.js';
import { namesOf } from './menu.js';

export interface VocabularyEntry {
  /** Such as `option:news`, `interrupt:goodbye`, `answer:yes` or `digit:4`. Phrases with one label mean the same. */
  label: string;
  /** Whole utterances in lower case. Given any of them as a transcript, `understand` finds this meaning. */
  phrases: string[];
}

/** What to bias a recogniser toward, or score it against. */
export interface Vocabulary {
  entries: VocabularyEntry[];
  /** True when most good answers are not among the entries (a date, a name, a menu with examples). */
  open: boolean;
}

const KEY_NAMES = new Map([
  ['*', ['star']],
  ['#', ['pound', 'hash']],
  ...DIGIT_WORDS.map((word, digit): [string, string[]] => [String(digit), [word]]),
]);
const ANSWERS: VocabularyEntry[] = [
  { label: 'answer:yes', phrases: ['yes', 'yeah', 'yep', 'correct', 'yes please', "that's right", 'okay', 'sure'] },
  { label: 'answer:no', phrases: ['no', 'nope', 'no thanks', 'wrong', "that's wrong"] },
];
const DIGITS = DIGIT_WORDS.map((word, digit) => ({ label: `digit:${digit}`, phrases: [word] }));

const plain = (phrase: string): string =>
  phrase
    .toLowerCase()
    .replace(/[^\p{L}\d']+/gu, ' ')
    .trim();

function entryOf(kind: string, phrasing: Phrasing & { position?: number }, keyed = true): VocabularyEntry {
  const { name, key, position } = phrasing;
  const phrases = [
    ...namesOf(phrasing),
    ...((keyed && KEY_NAMES.get(key ?? '')) || []),
    ...(position === undefined ? [] : ORDINAL_WORDS.slice(position - 1, position).map((word) => `the ${word} one`)),
  ];
  return { label: `${kind}:${name}`, phrases: [...new Set(phrases.map(plain).filter(Boolean))] };
}

function expected(expect: Expectation): Vocabulary {
  switch (expect.kind) {
    case 'nothing':
      return { entries: [], open: false };
    case 'open':
      return { entries: [], open: true };
    case 'option':
      return {
        entries: expect.options.map((option) => entryOf('option', option)),
        open: expect.options.some(({ examples }) => examples.length > 0),
      };
    case 'yes_no':
      return { entries: [...ANSWERS, ...expected(expect.otherwise).entries], open: false };
    case 'slot': {
      const { shape } = expect.asked;
      if (shape.type === 'yes_no') return { entries: ANSWERS, open: false };
      if (shape.type === 'enum') return { entries: shape.values.map((value) => entryOf('value', value)), open: false };
      return { entries: ['digits', 'number', 'phone'].includes(shape.type) ? DIGITS : [], open: true };
    }
  }
}

export function vocabulary(listen: Listen): Vocabulary {
  const { entries, open } = expected(listen.expect);
  const keyed = listen.expect.kind === 'option' || listen.expect.kind === 'nothing';
  const all = [...entries, ...listen.interrupts.map((interrupt) => entryOf('interrupt', interrupt, keyed))];
  // A phrase belongs to the first entry that has it, as a state's own options win over interrupts.
  const taken = new Set<string>();
  const distinct = all.map(({ label, phrases }) => ({
    label,
    phrases: phrases.filter((phrase) => !taken.has(phrase) && taken.add(phrase)),
  }));
  return { entries: distinct.filter(({ phrases }) => phrases.length > 0), open };
}
