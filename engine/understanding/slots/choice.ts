import { withKeys } from '../../enum-keys.js';
import type { Phrasing } from '../../plan.js';
import { pickExact, pickLoosely } from '../choose.js';
import { FUNCTION_WORDS } from '../language/english/common-words.js';
import { menuOf, termsOf } from '../menu.js';
import { wordsOf } from '../said.js';
import { readAnswer } from '../yes-no.js';
import { type Reading, type Said, type Setting, whole } from './reading.js';

export function readEnum(said: Said, values: Phrasing[], { asked, shared }: Setting): Reading | undefined {
  const menu = menuOf(withKeys(values));
  const terms = termsOf(said.words);
  const { choices, sure, why } = pickExact(terms, menu) ?? pickLoosely(terms, menu, { keys: asked });
  const [choice] = choices;
  const named = why.rung === 'exact' || why.rung === 'phrase';
  if (!choice || (!asked && (!named || choices.length > 1))) return undefined;
  if (choices.length > 1 && !shared) {
    return {
      reason: `That could be ${choices.map(({ name }) => name.replaceAll('_', ' ')).join(' or ')}.`,
      span: whole(said),
    };
  }
  const own = new Set([choice.name, ...choice.aliases].flatMap((phrase) => wordsOf(phrase, said.language)));
  const from = said.words.findIndex((word) => own.has(word) && !FUNCTION_WORDS.has(word));
  const end = said.words.findIndex((word, at) => at > from && !own.has(word));
  const span = from < 0 ? { from: 0, to: 0 } : { from, to: end < 0 ? said.words.length : end };
  // Beside other values a named one has stray words around it, and they cast no doubt.
  return { value: choice.name, unsure: !sure && (asked || said.words.includes('no')), span };
}

export function readYesNo(said: Said, { asked }: Setting): Reading | undefined {
  const answer = asked ? readAnswer(said.words) : undefined;
  return answer && { value: answer.yes, unsure: !answer.plain, span: { from: 0, to: 0 } };
}
