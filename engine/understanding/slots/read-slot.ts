import type { SlotQuestion } from '../../call/listening.js';
import type { SlotType } from '../../plan/plan.js';
import { isWord, matchesOf, only, type Span, spansIn, spokenLine, whole, without } from '../language/words.js';
import { type Said, wordsOf } from '../said.js';
import { settle } from './accounting.js';
import { readAddress } from './address.js';
import { readEnum, readText, readYesNo } from './answers.js';
import { isDictated } from './characters.js';
import { readCode } from './code.js';
import { readDate } from './date.js';
import { readDigits, readPhone, withReplacementApart } from './digits.js';
import { readEmail } from './email.js';
import { readName } from './name.js';
import { readMoney, readNumber } from './number.js';
import { type Reading, type Setting, spansOf } from './reading.js';
import { readTime } from './time.js';

const LABELLED: SlotType['type'][] = ['digits', 'code', 'address', 'phone', 'number', 'money', 'name', 'date', 'time'];

/** The words of a slot's label and of its question, without any statement that leads up to the question. */
function topicOf({ slot, label, ask = '' }: SlotQuestion, { language }: Said): string[] {
  const sentences = ask.replace(/\{\{.*?\}\}|\{%.*?%\}/gs, ' ').split(/(?<=[.!?])\s/);
  const questions = sentences.filter((sentence) => sentence.includes('?'));
  return wordsOf([slot, label, ...(questions.length > 0 ? questions : sentences)].join(' '), language);
}

/** For each slot, the stems that name it and no other. Slots of one type are told apart by their questions too. */
function tellingStems(said: Said, questions: SlotQuestion[], hasTwin: (question: SlotQuestion) => boolean): string[][] {
  const { grammar, common } = said.language;
  const names = questions.map((question) =>
    [
      ...wordsOf(`${question.label} ${question.slot}`, said.language).filter((word) => !common.functionWords.has(word)),
      ...(hasTwin(question) ? topicOf(question, said).filter((word) => grammar.tellsApart(word)) : []),
    ]
      .filter((word) => word !== grammar.vagueLabel)
      .map(grammar.stem),
  );
  return names.map((own) => own.filter((name) => names.filter((other) => other.includes(name)).length === 1));
}

/** "Two children". In "adults 2 children 3" each number comes after its label, as the first label shows. */
function countBefore(said: Said, at: number, firstLabel: number): Span | undefined {
  const { words, language } = said;
  const quantities = language.findQuantities(said, { apart: true });
  const before = (label: number) => quantities.find(({ span }) => span.from < label && span.to >= label)?.span;
  const next = at + (language.grammar.copula.test(words[at + 1] ?? '') ? 2 : 1);
  return /^\d/.test(words[next] ?? '') && !before(firstLabel) ? undefined : before(at);
}

/** The day or time that stands right beside a label: "return it on Friday", "Friday for the return". */
function momentBeside(said: Said, at: number, { type }: SlotType): Span | undefined {
  const { words, language } = said;
  const { labelObject, labelLead } = language.grammar;
  const found =
    type === 'date' ? language.findDates(said, { asked: true, monthFirst: true }) : language.findTimes(said);
  const between = (from: number, to: number) => words.slice(from, to).join(' ');
  const spans = spansIn(found);
  const next = spans.find(({ from }) => from > at && labelObject.test(between(at + 1, from)));
  const last = spans.find(({ to }) => to <= at && labelLead.test(between(to, at)));
  // "Friday to collect Monday to return" has a day on each side.
  if (next && last) return undefined;
  return next ? { from: at + 1, to: words.length } : last;
}

function valueBeside(said: Said, at: number, firstLabel: number, shape: SlotType, hasTwin: boolean): Span | undefined {
  const { words, language } = said;
  const { labelTail, copula } = language.grammar;
  const count = shape.type === 'number' ? countBefore(said, at, firstLabel) : undefined;
  if (count) return count;
  let from = at + 1;
  while (labelTail.test(words[from] ?? '')) from++;
  const bare = /^\d/.test(words[from] ?? '') && !/^\d/.test(words[at - 1] ?? '');
  if (bare || copula.test(words[from - 1] ?? '')) return { from, to: words.length };
  return hasTwin && (shape.type === 'date' || shape.type === 'time') ? momentBeside(said, at, shape) : undefined;
}

/** Where the value is of each slot that the caller named: "my zip is 02139", "I'll return it on Friday". */
function labelledSpans(said: Said, questions: SlotQuestion[]): Map<SlotQuestion, Span> {
  const hasTwin = (question: SlotQuestion) =>
    questions.some((other) => other !== question && other.shape.type === question.shape.type);
  const stems = said.words.map(said.language.grammar.stem);
  const places = tellingStems(said, questions, hasTwin).map((names) =>
    stems.findLastIndex((stem) => names.includes(stem)),
  );
  const firstLabel = Math.min(...places.filter((at) => at >= 0));
  const cues = questions.flatMap((question, index) => {
    const at = places[index] ?? -1;
    const named = at >= 0 && LABELLED.includes(question.shape.type);
    const value = named && valueBeside(said, at, firstLabel, question.shape, hasTwin(question));
    return value ? [{ question, value, start: Math.min(at, value.from) }] : [];
  });
  return new Map(
    cues.map(({ question, value: { from, to } }) => {
      const next = cues.filter((cue) => cue.question !== question && cue.start >= from).map(({ start }) => start);
      return [question, { from, to: Math.min(to, ...next) }];
    }),
  );
}

type Reader<Shape = SlotType> = (said: Said, setting: Setting, shape: Shape) => Reading | undefined;

/** Types that announce themselves take their words first, so that "for four at seven" leaves "for four". */
const READERS: { [Type in SlotType['type']]: Reader<SlotType & { type: Type }> } = {
  email: readEmail,
  address: readAddress,
  code: readCode,
  time: readTime,
  date: readDate,
  money: readMoney,
  phone: readPhone,
  digits: readDigits,
  enum: readEnum,
  number: readNumber,
  name: readName,
  yes_no: readYesNo,
  text: (said, { asked }) => (asked ? readText(said) : undefined),
};
const ORDER = Object.keys(READERS);

const readSlot: Reader = (said, setting, shape) => (READERS[shape.type] as Reader)(said, setting, shape);

type Readings = Map<SlotQuestion, Reading>;
type SharedSetting = Omit<Setting, 'asked' | 'shared'>;

/** Finds each slot's words. No word serves two slots. */
function shareOut(heard: Said, asked: SlotQuestion, others: SlotQuestion[], setting: SharedSetting) {
  const questions = asked.shape.type === 'text' ? [asked] : [asked, ...others];
  const readings = new Map<SlotQuestion, Reading>();
  let said = heard;
  const dateBefore = (question: SlotQuestion) => {
    const first = questions.slice(0, questions.indexOf(question)).findLast(({ shape }) => shape.type === 'date');
    const reading = first && readings.get(first);
    return reading && 'value' in reading ? String(reading.value) : question.after;
  };
  const read = (question: SlotQuestion, part: Said, isAsked: boolean, shared: boolean) => {
    const about = { topic: topicOf(question, said), question: question.ask, after: dateBefore(question) };
    return readSlot(part, { ...setting, ...about, asked: isAsked, shared }, question.shape);
  };
  const take: (...how: Parameters<typeof read>) => void = (question, ...how) => {
    const reading = read(question, ...how);
    if (!reading) return;
    readings.set(question, reading);
    said = without(said, reading.span);
  };
  const sameType = (question: SlotQuestion) =>
    questions.filter((other) => other !== question && !readings.has(other) && other.shape.type === question.shape.type);

  if (questions.length > 1) {
    for (const [question, span] of labelledSpans(said, questions)) {
      take(question, only(said, span), true, true);
      const end = readings.get(question)?.span.to;
      if (end !== undefined) said = without(said, { from: span.from - 1, to: end });
    }
  }
  // The asked slot goes first if it takes the whole utterance: a phone number is not also a zip code.
  const alone = readings.size === 0 ? read(asked, said, true, false) : undefined;
  const spoken = (alone ? without(said, alone.span) : said).words.filter(isWord);
  const numeric = !said.words.some((word) => /^[a-z]/.test(word) && !said.language.grammar.dictation.has(word));
  if (alone && (questions.length === 1 || (numeric && spoken.length === 0 && ('value' in alone || alone.unfinished))))
    return new Map([[asked, alone]]);

  const rank = (question: SlotQuestion) => ORDER.indexOf(question.shape.type);
  for (const question of questions.toSorted((a, b) => rank(a) - rank(b))) {
    const twins = sameType(question);
    // A value that fits two slots, neither of them asked for, belongs to neither.
    const ambiguous = question !== asked && twins.length > 0 && !/^(enum|digits)$/.test(question.shape.type);
    if (readings.has(question) || ambiguous) continue;
    // Any number can be read as a date, a time or an amount, so those wait for the leftovers unless they announce themselves.
    take(question, said, question === asked && !/^(date|time|money)$/.test(asked.shape.type), twins.length > 0);
  }
  if (!readings.has(asked)) take(asked, said, true, false);
  return readings;
}

/** A text is all of its words, and the menu ladder accounts for the words around a choice. */
const SELF_ACCOUNTED: SlotType['type'][] = ['text', 'enum', 'yes_no'];

/** Reads the asked slot, and any others that came in the same breath, and accounts for the words around each. */
export function readSlots(heard: Said, asked: SlotQuestion, others: SlotQuestion[], setting: SharedSetting): Readings {
  if (setting.keyed) return shareOut(heard, asked, others, setting);
  const { type } = asked.shape;
  const said = isDictated(type) ? withReplacementApart(heard, type === 'code') : heard;
  const line = spokenLine(said);
  const picked = setting.mentioned?.among?.[said.language.grammar.places.findIndex((place) => place.test(line))];
  // "The first" may be a date as well, so it is read back.
  if (picked !== undefined) return new Map([[asked, { value: picked, unsure: true, span: whole(said) }]]);
  const stalls = matchesOf(said, said.language.grammar.stalls);
  const readable = SELF_ACCOUNTED.includes(type) ? said : without(said, ...stalls);
  const found = shareOut(readable, asked, others, setting);
  const read = (rest: Said, shape: SlotType, isAsked: boolean) =>
    readSlot(rest, { ...setting, asked: isAsked, shared: false }, shape);
  const echoes = [...found.keys(), asked].flatMap((one) => topicOf(one, said));
  const settled = new Map<SlotQuestion, Reading>();
  for (const [question, reading] of found) {
    const { shape } = question;
    const taken = [...found].flatMap(([other, one]) =>
      other === question ? [] : [one, ...(other.shape.type === shape.type ? [] : (one.rivals ?? []))].flatMap(spansOf),
    );
    const topic = topicOf(question, said);
    const around = { readable, shape, asked: question === asked, taken, topic, echoes, read };
    const one = SELF_ACCOUNTED.includes(shape.type) ? reading : settle(said, reading, around);
    if (one) settled.set(question, one);
  }
  const [stall] = stalls;
  if (stall && settled.size === 0) settled.set(asked, { objection: 'stall', span: stall });
  return settled;
}
