import type { Expectation, Meaning } from '../call/listening.js';
import { canonicalJson } from '../json.js';

import { type Answer, readAnswer } from './answer.js';
import { termsOf } from './menu.js';
import { type Said, saidOf, wordsOf } from './said.js';
import { isWord } from './tokens.js';

/** `question` is in the words that the caller heard. */
type Confirmation = { otherwise: Expectation; question?: string };

interface Readers {
  /** What the whole utterance means if it is just an option's name, an interrupt or a check-in. */
  whole(): Meaning | undefined;
  read(expect: Expectation, text: string): Meaning;
}

/** A new text is a few words at least. Fewer are a remark on the old one. */
const LEAST_TEXT_WORDS = 3;

const answered = (yes: boolean): Meaning => ({ kind: 'answer', yes, why: { rung: 'yes_no' } });

/** Any words would pass for a text or a name, so those count only as a correction, and with substance. */
function mayCorrect({ otherwise, question = '' }: Confirmation, said: Said, rest: string, corrects: boolean): boolean {
  const type = otherwise.kind === 'slot' ? otherwise.asked.shape.type : undefined;
  if (type !== 'text' && type !== 'name') return type !== 'yes_no';
  const { language } = said;
  const telling = saidOf(rest, language).words.filter(
    (word) => isWord(word) && !language.common.isFiller(word) && !language.answers.isAnswerWord(word),
  );
  if (type === 'text') return corrects && telling.length >= LEAST_TEXT_WORDS;
  // "Yes, Dina Marr" after "Dana Marr".
  const heard = wordsOf(question, language);
  const resembles = telling.some((word) => heard.includes(word));
  return telling.length > 0 && (corrects || resembles || language.answers.introducesName(said.words));
}

/** Whether a meaning is the very value or option that was asked about. */
function repeats(meaning: Meaning, otherwise: Expectation): boolean {
  if (otherwise.kind === 'slot')
    return (
      meaning.kind === 'values' &&
      otherwise.held !== undefined &&
      canonicalJson(meaning.values[otherwise.asked.slot]) === canonicalJson(otherwise.held)
    );
  const named = meaning.kind === 'unsure' ? meaning.candidates : 'name' in meaning ? [meaning] : [];
  return otherwise.kind === 'option' && named.length === 1 && named[0]?.name === otherwise.among?.[0];
}

const isDoubtful = (meaning: Meaning): boolean =>
  meaning.kind === 'values' ? meaning.unsure === true : meaning.kind === 'unsure';

/** An answer to "is that right?" or "did you mean?". A different value in it is the correction. */
export function readConfirmation(said: Said, expect: Confirmation, readers: Readers): Meaning {
  const { words, tokens, text, language } = said;
  const { otherwise } = expect;
  const answer: Answer | undefined = readAnswer(said, expect.question);
  if (answer?.account === 'stall') return readers.whole() ?? { kind: 'check_in', why: { rung: 'check_in' } };
  const start = language.answers.restFrom(words);
  if (answer?.account === 'plain' && (answer.yes || start < 0)) return answered(answer.yes);

  const refuses = answer ? !answer.yes : language.answers.opensWithNo(words);
  const rest = start < 0 ? '' : text.slice(tokens[start]?.from);
  // A model reads the whole of an answer with a rider.
  const rider = (answer || refuses) && otherwise.kind !== 'open' ? rest : text;
  const counts = mayCorrect(expect, said, rest, refuses);
  const other = readers.whole() ?? readers.read(counts ? otherwise : { kind: 'nothing' }, rider);
  const plainly: Meaning = { kind: 'clarify', reply: language.answers.plainly, why: { rung: 'rider' } };

  if (repeats(other, otherwise)) {
    if (refuses) return answered(false);
    // "Yes, about my bill" to "did you mean billing?" only says more of the same, as does "yes, five zero" to 50.
    const elaborates =
      answer?.yes &&
      (other.kind === 'unsure'
        ? /^(phrase|examples|description)$/.test(other.why.rung)
        : words.slice(start).every((word) => !/^\p{L}/u.test(word) || language.digitHomophones.has(word)));
    const asks = !answer && language.menus.isAsking(termsOf(said));
    if (asks || answer?.account === 'qualified' || (isDoubtful(other) && !elaborates)) return plainly;
    return other.kind === 'values' || answer ? answered(true) : other;
  }
  if (other.kind === 'values') return answer?.yes ? { ...other, unsure: true } : other;
  if (['option', 'interrupt', 'words', 'check_in'].includes(other.kind) || other.why.rung === 'when') return other;
  const type = otherwise.kind === 'slot' ? otherwise.asked.shape.type : undefined;
  const begun = other.kind === 'invalid' || (other.kind === 'partial' && refuses);
  if (begun && type !== 'email' && type !== 'address') return other;
  if (refuses && (answer || words[1] === ',')) return answered(false);
  if (answer) return plainly;
  return other.kind === 'unsure' || other.kind === 'clarify' ? other : { kind: 'no_match', why: { rung: 'none' } };
}
