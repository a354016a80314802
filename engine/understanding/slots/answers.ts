import { withKeys } from '../../plan/enum-keys.js';
import type { Phrasing } from '../../plan/plan.js';
import { speakName } from '../../wording/values.js';
import { pickExact, pickLoosely } from '../choose.js';
import type { Answer } from '../language/findings.js';
import { isWord, matchesOf, whole, without } from '../language/words.js';
import { menuOf, termsIn, termsOf } from '../menu.js';
import { firstSpoken, isSpokenAt, type Said, saidOf, wordsOf } from '../said.js';
import type { Reading, Setting } from './reading.js';

/** Numerals with only a point or a colon between them are one number, as are digits said one by one. */
const NUMBER = /\b\d\w*(?: (?:[.:] )?\d\w*)*/g;

export function readAnswer({ words, language }: Said, question = ''): Answer | undefined {
  const { stem } = language.menus;
  const asked = saidOf(question, language).words;
  const stems = new Set(asked.map(stem));
  const sentence = asked.slice(asked.slice(0, -1).findLastIndex((word) => /^[.!?]$/.test(word)) + 1);
  // Only a whole number is an echo: "right, seven" does not repeat "7:30".
  const numbers = new Set(asked.join(' ').match(NUMBER));
  const repeatsNumbers = (words.join(' ').match(NUMBER) ?? []).every((number) => numbers.has(number));
  return language.answers.read(words, {
    echoes: (at) => {
      const word = words[at] ?? '';
      return /^\d/.test(word) ? repeatsNumbers : isWord(word) && stems.has(stem(word));
    },
    asks: (word) => sentence.some((one) => stem(one) === stem(word)),
    sentence,
  });
}

export function readEnum(said: Said, setting: Setting, { values }: { values: Phrasing[] }): Reading | undefined {
  const { asked, shared, question = '' } = setting;
  const { language } = said;
  const menu = menuOf(withKeys(values), language);
  const terms = termsOf(said);
  const echoes = new Set(termsIn(question, language).map(({ stem }) => stem));
  const { choices, sure, why } =
    pickExact(terms, menu) ?? pickLoosely(terms, { menu, kind: 'value', keys: asked, echoes });
  const [choice] = choices;
  if (asked && why.rung !== 'exact' && language.menus.stalls(terms, undefined))
    return { objection: 'stall', span: whole(said) };
  if (asked && why.rung === 'refused')
    return { objection: 'negation', reply: { reply: language.menus.refused }, span: { from: 0, to: 0 } };
  const named = why.rung === 'exact' || why.rung === 'phrase';
  if (!choice || (!asked && (!named || choices.length > 1))) return undefined;
  if (choices.length > 1 && !shared) {
    const among = choices.map(({ name }) => name);
    const reply = language.replies.choice({ type: 'enum', quoted: among.map(speakName) });
    return { objection: 'choice', reply: { ...reply, mentioned: { among } }, span: whole(said) };
  }
  const own = new Set([choice.name, ...choice.aliases].flatMap((phrase) => wordsOf(phrase, language)));
  const from = said.words.findIndex((word) => own.has(word) && !language.common.functionWords.has(word));
  const end = said.words.findIndex((word, at) => at > from && !own.has(word));
  const span = from < 0 ? { from: 0, to: 0 } : { from, to: end < 0 ? said.words.length : end };
  if (why.rung === 'inquiry' || why.rung === 'condition') {
    const objection = why.rung === 'inquiry' ? 'question' : 'condition';
    return { objection, reply: language.replies[objection]({ type: 'enum', quoted: [] }), span };
  }
  // Beside other values a named one has stray words around it, and they cast no doubt.
  return { value: choice.name, unsure: !sure && (asked || language.menus.isNegative(terms)), span };
}

export function readYesNo(said: Said, { asked, question }: Setting): Reading | undefined {
  const answer = asked ? readAnswer(said, question) : undefined;
  const span = { from: 0, to: 0 };
  if (!answer) return undefined;
  if (answer.account === 'stall') return { objection: 'stall', span };
  if (answer.account === 'qualified')
    return { objection: 'condition', reply: { reply: said.language.answers.plainly }, span };
  return { value: answer.yes, unsure: answer.account !== 'plain', span };
}

/** A longer text is a message, however it starts. */
const MAX_STALL_WORDS = 12;

/** "I need to see the doctor" is worded like "I need to find my glasses", but to a free question it is the answer. */
export const statesNeed = (said: Said): boolean => matchesOf(said, said.language.dictation.need).length > 0;

/** Any words but a stall. A short text that opens with one ("hold on, the door") is read back. */
export function readText(said: Said): Reading {
  const { grammar, dictation } = said.language;
  const text = { value: said.text.trim(), span: whole(said) };
  const stalls = matchesOf(said, grammar.stalls);
  const [first] = stalls;
  if (!first || statesNeed(said) || said.words.filter(isWord).length > MAX_STALL_WORDS) return text;
  if (firstSpoken(said, (at) => at < first.from) >= 0) return text;
  const rest = without(said, ...stalls);
  const empty = rest.words.every((word, at) => !isSpokenAt(rest, at) || dictation.stopWords.has(word));
  return empty ? { objection: 'stall', span: first } : { ...text, unsure: true };
}
