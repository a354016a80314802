import type { Meaning } from '../call/listening.js';
import { type Term, termsIn } from './menu.js';
import { exactly, type Hearing, looseInterrupt } from './read-option.js';
import { isWord } from './tokens.js';

/** Longer than any plain request. */
const MAX_WORDS = 16;

/** An interrupt that is asked for, with nothing else said. */
function requested(hearing: Hearing): Meaning | undefined {
  const { listen, said, terms } = hearing;
  const meaning = looseInterrupt(hearing, false);
  const interrupt = listen.interrupts.find(({ name }) => meaning.kind === 'interrupt' && name === meaning.name);
  if (!interrupt) return undefined;
  const { name, aliases, examples } = interrupt;
  const { requestWords } = said.language.dictation.text;
  const covers = (some: Term[], others: Term[]) =>
    others.every(({ word, stem }) => requestWords.has(word) || some.some((one) => one.stem === stem));
  const isRequest = (phrase: string) => {
    const own = termsIn(phrase, said.language);
    return covers(own, terms) && covers(terms, own);
  };
  return [name, ...aliases, ...examples].some(isRequest) ? meaning : undefined;
}

/** Where any words would pass for the value, those that are wholly a request to Riff: for an interrupt, or to ask again. */
export function readRequest(hearing: Hearing): Meaning | undefined {
  const { said, interrupts } = hearing;
  const { puzzled, askingAgain, forPerson, people } = said.language.dictation.text;
  const words = said.words.filter(isWord);
  if (words.length > MAX_WORDS) return undefined;
  const line = words.join(' ');
  const person = (forPerson.test(line) ? people : [])
    .map((phrase) => exactly('interrupt', termsIn(phrase, said.language), interrupts))
    .find((meaning) => meaning?.kind === 'interrupt');
  const again: Meaning = { kind: 'clarify', reply: askingAgain, why: { rung: 'repeat' } };
  return requested(hearing) ?? person ?? (puzzled.test(line) ? again : undefined);
}
