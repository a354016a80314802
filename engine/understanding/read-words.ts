import type { Listen, Meaning } from '../call/listening.js';
import { maskText } from '../sealed.js';
import { inWords } from '../wording/sentences.js';
import { readAnswer } from './answer.js';
import { pickExact } from './choose.js';
import { readEntry, type SlotExpectation } from './collect.js';
import { readConfirmation } from './confirmation.js';
import { asItStands, continueEntry } from './entry.js';
import { languageOf } from './language/language.js';
import { menuOf, termsOf } from './menu.js';
import { readRequest } from './no-message.js';
import { aside, exactly, type Hearing, looseInterrupt, readOption } from './read-option.js';
import { saidOf } from './said.js';
import { search } from './slots/reading.js';
import { statesNeed } from './slots/text.js';
import { isWord } from './tokens.js';
import { doubtOpposite } from './urgent.js';

/** About half a minute of speech. Nobody picks an option or gives a date at such length. */
const MAX_ANSWER_CHARACTERS = 500;
/** About ten minutes of dictation. More would swell the call's history. */
const MAX_TEXT_CHARACTERS = 10_000;

const noMatch = (rung: string): Meaning => ({ kind: 'no_match', why: { rung } });

function readSlot(hearing: Hearing, expect: SlotExpectation): Meaning {
  const { listen, said, terms, now } = hearing;
  const { entry = '', asked } = expect;
  const { shape } = asked;
  const ownWord =
    (shape.type === 'enum' && pickExact(terms, menuOf(shape.values, said.language))) ||
    (shape.type === 'yes_no' && said.words.length === 1 && readAnswer(said)?.account === 'plain');
  const whole = ownWord ? undefined : aside(hearing);
  if (whole && !(whole.kind === 'check_in' && shape.type === 'text' && statesNeed(said))) return whole;
  const { name } = said.language.dictation;
  const declines = said.language.isSkip(said.words.filter(isWord)) && !(shape.type === 'yes_no' && readAnswer(said));
  if (asked.optional && declines && !ownWord)
    return { kind: 'values', values: { [asked.slot]: null }, why: { rung: 'skip' } };
  const read = (text: string) => readEntry(listen, expect, { entry: `${text} `, final: false }, now);
  const request = shape.type === 'text' || shape.type === 'name' ? readRequest(hearing) : undefined;
  if (request) return request;
  if (shape.type === 'text') return read(said.text) ?? noMatch('none');

  const afresh = read(said.text);
  const interrupt = looseInterrupt(hearing, false);
  // Nearly any words pass for a name or the start of an address, so there an interrupt in a sentence comes first.
  const loose =
    shape.type === 'name'
      ? interrupt.why.rung === 'phrase' &&
        terms.length > 2 &&
        !search(said.words, name.naming).some(({ groups }) => groups.certain)
      : afresh?.kind !== 'values' || afresh.why.rung === 'unexplained';
  if (interrupt.kind === 'interrupt' && loose) return interrupt;
  return (entry ? continueEntry(listen, expect, said, afresh, now) : afresh) ?? interrupt;
}

/** The meaning of one reading of an utterance, taken at its word. */
export const readWords = (listen: Listen, text: string, now: number): Meaning =>
  doubtOpposite(listen, text, readExpected(listen, text, now));

function readExpected(listen: Listen, text: string, now: number): Meaning {
  const { expect } = listen;
  const textSlot = expect.kind === 'slot' && expect.asked.shape.type === 'text' ? expect.asked.slot : undefined;
  if (text.length > MAX_ANSWER_CHARACTERS) {
    const why = { rung: 'too_long' };
    const fits = text.length <= MAX_TEXT_CHARACTERS && isWord(text.replace(/^[^\p{L}\d]+/u, ''));
    if (textSlot && fits) return { kind: 'values', values: { [textSlot]: text.trim() }, why: { rung: 'text' } };
    if (textSlot)
      return { kind: 'invalid', slot: textSlot, reason: languageOf(listen.language).dictation.tooLong, why };
    return expect.kind === 'open' && fits ? { kind: 'words', why: { rung: 'open' } } : noMatch('too_long');
  }
  const said = saidOf(text, languageOf(listen.language));
  const hearing = { listen, said, terms: termsOf(said), interrupts: menuOf(listen.interrupts, said.language), now };
  // "Uh-huh" has no terms, yet answers a question.
  if (hearing.terms.length === 0 && !readAnswer(said)) return noMatch('empty');
  switch (expect.kind) {
    case 'nothing':
      return aside(hearing) ?? looseInterrupt(hearing, true);
    case 'open':
      return aside(hearing) ?? { kind: 'words', why: { rung: 'open' } };
    case 'option':
      return readOption(hearing, expect);
    case 'slot':
      return readSlot(hearing, expect);
    case 'yes_no': {
      const options = expect.otherwise.kind === 'option' ? expect.otherwise.options : [];
      return readConfirmation(
        said,
        { ...expect, question: expect.question?.map((one) => maskText(inWords(one, listen.language))).join(' ') },
        {
          whole: () => exactly('option', hearing.terms, menuOf(options, said.language)) ?? aside(hearing),
          read: (otherwise, words) =>
            asItStands(listen, otherwise, readWords({ ...listen, expect: otherwise }, words, now), now),
        },
      );
    }
  }
}
