import type { Expectation, Listen, Meaning, Target } from '../listening.js';
import { type Pick, pickExact, pickLoosely } from './choose.js';
import { readEntry, type SlotExpectation } from './collect.js';
import { isFiller } from './language/english/common-words.js';
import { languageOf } from './language/language.js';
import { type Menu, menuOf, type Term, termsOf } from './menu.js';
import { findNearPhrases } from './near-phrases.js';
import { type Said, saidOf } from './said.js';
import { isWord } from './tokens.js';
import { isAnswerWord, readAnswer } from './yes-no.js';

/** About half a minute of speech. Nobody picks an option or gives a date at such length. */
const MAX_ANSWER_CHARACTERS = 500;
/** About ten minutes of dictation. More would swell the call's history. */
const MAX_TEXT_CHARACTERS = 10_000;

const SKIP =
  /^(?:um |uh |no |sorry |please |just )*(?:skip(?: it| that| this| this 1)?|pass|none|nothing(?: else)?|no|nope|not applicable|i would rather not(?: say)?|i do not (?:know|have (?:1|any|it|that)))(?: please| thanks| thank you)?$/;

interface Hearing {
  listen: Listen;
  said: Said;
  terms: Term[];
  interrupts: Menu;
  now: number;
}

const noMatch = (rung: string): Meaning => ({ kind: 'no_match', why: { rung } });

function meaningOf(kind: Target['kind'], { choices, sure, why }: Pick): Meaning {
  const [first] = choices;
  if (!first) return { kind: 'no_match', why };
  return sure
    ? { kind, name: first.name, why }
    : { kind: 'unsure', candidates: choices.map(({ name }) => ({ kind, name })), why };
}

function exactly(kind: Target['kind'], terms: Term[], menu: Menu): Meaning | undefined {
  const pick = pickExact(terms, menu);
  return pick && meaningOf(kind, pick);
}

/** What any stage makes of a whole utterance: an interrupt, or "hello?". */
function aside({ said, terms, interrupts }: Hearing): Meaning | undefined {
  const checkIn = said.language.isCheckIn(said.words.filter(isWord));
  return (
    exactly('interrupt', terms, interrupts) ?? (checkIn ? { kind: 'check_in', why: { rung: 'check_in' } } : undefined)
  );
}

const looseInterrupt = ({ terms, interrupts }: Hearing, keys: boolean): Meaning =>
  meaningOf('interrupt', pickLoosely(terms, interrupts, { keys }));

function readOption(hearing: Hearing, expect: Extract<Expectation, { kind: 'option' }>): Meaning {
  const { terms } = hearing;
  const menu = menuOf(expect.options);
  const whole = exactly('option', terms, menu) ?? aside(hearing);
  if (whole) return whole;
  const own = meaningOf('option', pickLoosely(terms, menu, { keys: true, thresholds: expect.thresholds }));
  const interrupt = looseInterrupt(hearing, true);
  if (interrupt.kind !== 'interrupt') return own.kind === 'no_match' && interrupt.kind === 'unsure' ? interrupt : own;
  const target: Target = { kind: 'interrupt', name: interrupt.name };
  if (own.kind === 'unsure') return { ...own, candidates: [...own.candidates.slice(0, 2), target] };
  if (own.kind !== 'option') return interrupt;
  // Own options win, but not on a mere likeness: "stop news" is nearly "stock news", and has "stop" in it.
  const likeness = own.why.rung === 'sound_alike' && findNearPhrases(terms, menu).every(({ score }) => score < 1);
  return likeness ? { kind: 'unsure', candidates: [{ kind: 'option', name: own.name }, target], why: own.why } : own;
}

function readSlot(hearing: Hearing, expect: SlotExpectation): Meaning {
  const { listen, said, terms, now } = hearing;
  const { entry = '', asked } = expect;
  const { shape } = asked;
  const ownWord =
    (shape.type === 'enum' && pickExact(terms, menuOf(shape.values))) ||
    (shape.type === 'yes_no' && said.words.length === 1 && readAnswer(said.words));
  const whole = ownWord ? undefined : aside(hearing);
  // "Hold on" in the middle of a number keeps what has been said so far.
  if (whole) return whole.kind === 'check_in' && entry ? { kind: 'partial', entry, why: whole.why } : whole;
  const declines =
    SKIP.test(said.words.filter(isWord).join(' ')) && !(shape.type === 'yes_no' && readAnswer(said.words));
  if (asked.optional && declines && !ownWord)
    return { kind: 'values', values: { [asked.slot]: null }, why: { rung: 'skip' } };
  const read = (text: string, final = false) => readEntry(listen, expect, { entry: `${text} `, final }, now);
  if (shape.type === 'text') return read(said.text) ?? noMatch('none');

  const afresh = read(said.text);
  const interrupt = looseInterrupt(hearing, false);
  // Nearly any words pass for a name or the start of an address, so there an interrupt in a sentence comes first.
  const loose =
    shape.type === 'name'
      ? interrupt.why.rung === 'phrase' && terms.length > 2 && !said.words.includes('name')
      : afresh?.kind !== 'values';
  if (interrupt.kind === 'interrupt' && loose) return interrupt;
  if (!entry || afresh?.kind === 'clarify') return afresh ?? interrupt;
  const continued = read(`${entry} ${said.text}`, afresh === undefined && shape.type !== 'date');
  // A caller who stops half way often starts again from the top.
  return (continued?.kind === 'invalid' && afresh?.kind === 'values' ? afresh : continued) ?? interrupt;
}

/** What follows "no" and its trimmings: "no, that's wrong, it's Dana" leaves "Dana". */
function afterAnswer({ words, tokens, text }: Said): string {
  const trimming = (word: string) =>
    !isWord(word) ||
    isAnswerWord(word) ||
    /^(that|it|is|was|i|said|meant|sorry|um|uh|thanks|thank|you|should|be|but|actually)$/.test(word);
  const start = words.findIndex((word) => !trimming(word));
  const negated = words.slice(Math.max(0, start - 1), start).includes('not') ? 1 : 0;
  return start < 0 ? '' : text.slice(tokens[start - negated]?.from);
}

function readConfirmation(hearing: Hearing, otherwise: Expectation): Meaning {
  const { said, listen, terms, now } = hearing;
  const answer = readAnswer(said.words);
  const rest = afterAnswer(said);
  const answered: Meaning | undefined = answer && { kind: 'answer', yes: answer.yes, why: { rung: 'yes_no' } };
  const amended = said.words.some((word) => /^(but|except|actually|instead)$/.test(word));
  if (answered && (!rest || (answer?.yes && answer.plain && !amended))) return answered;
  const whole =
    (otherwise.kind === 'option' ? exactly('option', terms, menuOf(otherwise.options)) : undefined) ?? aside(hearing);
  if (whole) return whole;

  const refuses = answer?.yes === false || said.words[0] === 'no';
  const type = otherwise.kind === 'slot' ? otherwise.asked.shape.type : undefined;
  // Any words would pass for a text or a name, so those count only as a correction, and with substance.
  const telling = saidOf(rest, said.language).words.filter(
    (word) => isWord(word) && !isFiller(word) && !isAnswerWord(word),
  ).length;
  const introduced = type === 'name' && /\b(name|it) is\b/.test(said.words.join(' '));
  const freeform = type === 'text' || type === 'name' || type === 'yes_no';
  const counts = !freeform || (type !== 'yes_no' && (refuses || introduced) && telling >= (type === 'text' ? 3 : 1));
  const other = readWords(
    { ...listen, expect: counts ? otherwise : { kind: 'nothing' } },
    refuses || amended ? rest : said.text,
    now,
  );
  if (['option', 'interrupt', 'values', 'words'].includes(other.kind)) return other;
  if (other.kind === 'invalid' && type !== 'email') return other;
  // "Yes, but..." is not a yes.
  if (answered && !(amended && answer?.yes) && (answer?.plain || !answer?.yes)) return answered;
  if (said.words[0] === 'no' && said.words[1] === ',') return { kind: 'answer', yes: false, why: { rung: 'yes_no' } };
  return other.kind === 'unsure' ? other : noMatch('none');
}

/** The meaning of one reading of an utterance, taken at its word. */
export function readWords(listen: Listen, text: string, now: number): Meaning {
  const { expect } = listen;
  const textSlot = expect.kind === 'slot' && expect.asked.shape.type === 'text' ? expect.asked.slot : undefined;
  if (text.length > MAX_ANSWER_CHARACTERS) {
    const why = { rung: 'too_long' };
    const fits = text.length <= MAX_TEXT_CHARACTERS && isWord(text.replace(/^[^\p{L}\d]+/u, ''));
    if (textSlot && fits) return { kind: 'values', values: { [textSlot]: text.trim() }, why: { rung: 'text' } };
    if (textSlot)
      return { kind: 'invalid', slot: textSlot, reason: 'That was too long for me. Please say it more briefly.', why };
    return expect.kind === 'open' && fits ? { kind: 'words', why: { rung: 'open' } } : noMatch('too_long');
  }
  const said = saidOf(text, languageOf(listen.language));
  const hearing = { listen, said, terms: termsOf(said.words), interrupts: menuOf(listen.interrupts), now };
  // "Uh-huh" has no terms, yet answers a question.
  if (hearing.terms.length === 0 && !readAnswer(said.words)) return noMatch('empty');
  switch (expect.kind) {
    case 'nothing':
      return aside(hearing) ?? looseInterrupt(hearing, true);
    case 'open':
      return aside(hearing) ?? { kind: 'words', why: { rung: 'open' } };
    case 'option':
      return readOption(hearing, expect);
    case 'slot':
      return readSlot(hearing, expect);
    case 'yes_no':
      return readConfirmation(hearing, expect.otherwise);
  }
}
