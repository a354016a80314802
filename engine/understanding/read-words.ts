import type { Expectation, Meaning, Target } from '../call/listening.js';
import { canonicalJson } from '../json.js';
import { languageOf } from '../languages/understanding.js';
import { maskText } from '../sealed.js';
import { localTime } from '../time/local-time.js';
import { inWords } from '../wording/sentences.js';
import { type Match, pickExact, pickLoosely, sidesOf } from './choose.js';
import { asItStands, continueEntry, readEntry, type SlotExpectation } from './entry.js';
import type { Term } from './language/findings.js';
import { isWord, search } from './language/words.js';
import { narrow } from './list.js';
import { findMentions, findNearPhrases, isBackground } from './mentions.js';
import { isListed, type Menu, menuOf, termsIn, termsOf } from './menu.js';
import { type Listening, type Said, saidOf, wordsOf } from './said.js';
import { readAnswer, statesNeed } from './slots/answers.js';
import { doubtOpposite } from './urgent.js';

interface Hearing {
  listen: Listening;
  said: Said;
  terms: Term[];
  interrupts: Menu;
}

const CHECK_IN: Meaning = { kind: 'check_in', why: { rung: 'check_in' } };

function meaningOf(kind: Target['kind'], { choices, sure, why }: Match, { language }: Menu): Meaning {
  const [first] = choices;
  if (!first)
    return why.rung === 'refused' ? { kind: 'clarify', reply: language.menus.refused, why } : { kind: 'no_match', why };
  return sure
    ? { kind, name: first.name, why }
    : { kind: 'unsure', candidates: choices.map(({ name }) => ({ kind, name })), why };
}

function exactly(kind: Target['kind'], terms: Term[], menu: Menu): Meaning | undefined {
  const pick = pickExact(terms, menu);
  return pick && meaningOf(kind, pick, menu);
}

/** What any stage makes of a whole utterance: an interrupt, or "hello?". */
const aside = ({ said, terms, interrupts }: Hearing): Meaning | undefined =>
  exactly('interrupt', terms, interrupts) ??
  (said.language.isCheckIn(said.words.filter(isWord)) ? CHECK_IN : undefined);

const looseInterrupt = ({ terms, interrupts: menu }: Hearing, keys: boolean): Meaning =>
  meaningOf('interrupt', pickLoosely(terms, { menu, kind: 'interrupt', keys }), menu);

/** A day or a time picks among a list's items. A bare number that is one item's key and another's hour is asked about. */
function readWhen({ said, terms, listen }: Hearing, menu: Menu, expect: Options, own: Meaning): Meaning | undefined {
  const narrowed = narrow(said, menu, expect.among ?? [], new Date(localTime(listen.now, listen.timezone).date));
  const namesOption = findMentions(terms, menu, false).some(({ choice }) => !choice.name.startsWith('#'));
  if (!narrowed || (namesOption && own.kind !== 'no_match' && !(own.kind === 'option' && isListed(own))))
    return undefined;
  const { meaning, bare } = narrowed;
  if (!bare) return meaning;
  const byTime = targetsOf(meaning);
  if (own.kind !== 'option' || own.why.rung === 'description') return byTime.length > 0 ? meaning : undefined;
  const names = [...new Set([own, ...byTime].map(({ name }) => name))];
  // Once the caller has been told the keys of just these, the number is a key.
  const asked = names.length === expect.among?.length && names.every((name) => expect.among?.includes(name));
  if (names.length === 1 || asked) return own;
  return { kind: 'unsure', candidates: names.map((name) => ({ kind: 'option', name })), why: own.why };
}

/** A state's own option wins over an interrupt, unless the caller asked for both or only seemed to name the option. */
function beside(own: Meaning, interrupt: Meaning, hearing: Hearing, menu: Menu): Meaning {
  const { terms } = hearing;
  const [rival] = targetsOf(interrupt);
  if (own.kind === 'no_match') return interrupt.kind === 'no_match' ? own : interrupt;
  if (!rival) return own;
  // "Stop news" is nearly "stock news", and has "stop" in it.
  const likeness = own.why.rung === 'sound_alike' && findNearPhrases(terms, menu).every(({ score }) => score < 1);
  if (own.kind !== 'option') {
    const sure = interrupt.kind === 'interrupt';
    if (sure && (own.kind !== 'unsure' || likeness || isBackground(own.why.rung))) return interrupt;
    if (own.kind !== 'unsure' || !(sure || likeness)) return own;
    return { ...own, candidates: [...own.candidates.slice(0, 2), rival], why: { ...own.why, rung: 'several' } };
  }
  const both = sidesOf(terms, menu).some(
    (side) =>
      looseInterrupt({ ...hearing, terms: side }, false).kind === 'interrupt' &&
      pickLoosely(side, { menu, kind: 'option', keys: false }).choices.length === 0,
  );
  return likeness || both
    ? { kind: 'unsure', candidates: [{ kind: 'option', name: own.name }, rival], why: own.why }
    : own;
}

function readOption(hearing: Hearing, expect: Options): Meaning {
  const { said, terms } = hearing;
  const menu = menuOf(expect.options, said.language);
  const whole = exactly('option', terms, menu) ?? aside(hearing);
  if (whole) return whole;
  const pick = pickLoosely(terms, { menu, kind: 'option', keys: true, thresholds: expect.thresholds });
  if (said.language.menus.stalls(terms, pick.mention?.written && pick.mention)) return CHECK_IN;
  const own = meaningOf('option', pick, menu);
  return beside(readWhen(hearing, menu, expect, own) ?? own, looseInterrupt(hearing, true), hearing, menu);
}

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
function readRequest(hearing: Hearing): Meaning | undefined {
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

/** A new text is a few words at least. Fewer are a remark on the old one. */
const LEAST_TEXT_WORDS = 3;

const answered = (yes: boolean): Meaning => ({ kind: 'answer', yes, why: { rung: 'yes_no' } });

/** Any words would pass for a text or a name, so those count only as a correction, and with substance. */
function mayCorrect(otherwise: Expectation, question: string, said: Said, rest: string, corrects: boolean): boolean {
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
  if (otherwise.kind === 'slot') {
    const given = meaning.kind === 'values' ? meaning.values[otherwise.asked.slot] : undefined;
    return given !== undefined && canonicalJson(given) === canonicalJson(otherwise.held);
  }
  const named = targetsOf(meaning);
  return otherwise.kind === 'option' && named.length === 1 && named[0]?.name === otherwise.among?.[0];
}

const isDoubtful = (meaning: Meaning): boolean =>
  meaning.kind === 'values' ? meaning.unsure === true : meaning.kind === 'unsure';

/** An answer to "is that right?" or "did you mean?". A different value in it is the correction. */
function readConfirmation(hearing: Hearing, otherwise: Expectation, question: string): Meaning {
  const { listen, said, terms } = hearing;
  const { words, tokens, text, language } = said;
  const options = otherwise.kind === 'option' ? otherwise.options : [];
  const named = () => exactly('option', terms, menuOf(options, language)) ?? aside(hearing);
  const answer = readAnswer(said, question);
  if (answer?.account === 'stall') return named() ?? CHECK_IN;
  const start = language.answers.restFrom(words);
  if (answer?.account === 'plain' && (answer.yes || start < 0)) return answered(answer.yes);

  const refuses = answer ? !answer.yes : language.answers.opensWithNo(words);
  const rest = start < 0 ? '' : text.slice(tokens[start]?.from);
  // A model reads the whole of an answer with a rider.
  const rider = (answer || refuses) && otherwise.kind !== 'open' ? rest : text;
  const expect: Expectation = mayCorrect(otherwise, question, said, rest, refuses) ? otherwise : { kind: 'nothing' };
  const other = named() ?? asItStands(listen, expect, readWords({ ...listen, expect }, rider));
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

/** About half a minute of speech. Nobody picks an option or gives a date at such length. */
const MAX_ANSWER_CHARACTERS = 500;
/** About ten minutes of dictation. More would swell the call's history. */
const MAX_TEXT_CHARACTERS = 10_000;

function readSlot(hearing: Hearing, expect: SlotExpectation): Meaning {
  const { listen, said, terms } = hearing;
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
  const read = (text: string) => readEntry(listen, expect, `${text} `, { final: false });
  const request = shape.type === 'text' || shape.type === 'name' ? readRequest(hearing) : undefined;
  if (request) return request;
  if (shape.type === 'text') return read(said.text) ?? noMatch('none');

  const afresh = read(said.text);
  const interrupt = looseInterrupt(hearing, false);
  // Nearly any words pass for a name or the start of an address, so there an interrupt in a sentence comes first.
  const isNamed = () => search(said.words, name.naming).some(({ groups }) => groups.certain);
  const doubtful = afresh?.kind !== 'values' || afresh.why.rung === 'unexplained';
  const loose = shape.type === 'name' ? interrupt.why.rung === 'phrase' && terms.length > 2 && !isNamed() : doubtful;
  if (interrupt.kind === 'interrupt' && loose) return interrupt;
  return (entry ? continueEntry(listen, expect, said, afresh) : afresh) ?? interrupt;
}

/** The meaning of one reading of an utterance, taken at its word. */
export const readWords = (listen: Listening, text: string): Meaning =>
  doubtOpposite(listen, text, readExpected(listen, text));

function readExpected(listen: Listening, text: string): Meaning {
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
  const hearing = { listen, said, terms: termsOf(said), interrupts: menuOf(listen.interrupts, said.language) };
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
      const question = expect.question?.map((one) => maskText(inWords(one, listen.language))).join(' ');
      return readConfirmation(hearing, expect.otherwise, question ?? '');
    }
  }
}

export const noMatch = (rung: string): Meaning => ({ kind: 'no_match', why: { rung } });

type Options = Extract<Expectation, { kind: 'option' }>;

export function targetsOf(meaning: Meaning): Target[] {
  if (meaning.kind === 'unsure') return meaning.candidates;
  return meaning.kind === 'option' || meaning.kind === 'interrupt' ? [{ kind: meaning.kind, name: meaning.name }] : [];
}
