import type { SlotQuestion } from '../../call/listening.js';
import type { SlotType } from '../../plan/plan.js';
import { isWord } from '../tokens.js';
import { readAddress } from './address.js';
import { readEnum, readYesNo } from './choice.js';
import { readCode } from './code.js';
import { readDate } from './date.js';
import { readDigits } from './digits.js';
import { readEmail } from './email.js';
import { labelledSpans, topicOf } from './labels.js';
import { readMoney } from './money.js';
import { readName } from './name.js';
import { readNumber } from './number.js';
import { readPhone } from './phone.js';
import { only, type Reading, type Said, type Setting, search, spansOf, whole, without } from './reading.js';
import { withReplacementApart } from './replaced.js';
import { settle } from './settle.js';
import { readText } from './text.js';
import { readTime } from './time.js';

function readSlot(said: Said, shape: SlotType, setting: Setting): Reading | undefined {
  switch (shape.type) {
    case 'text':
      return setting.asked ? readText(said) : undefined;
    case 'yes_no':
      return readYesNo(said, setting);
    case 'enum':
      return readEnum(said, shape.values, setting);
    case 'name':
      return readName(said, setting);
    case 'email':
      return readEmail(said, setting);
    case 'digits':
      return readDigits(said, shape, setting);
    case 'code':
      return readCode(said, shape, setting);
    case 'address':
      return readAddress(said, setting);
    case 'phone':
      return readPhone(said, setting);
    case 'number':
      return readNumber(said, shape, setting);
    case 'money':
      return readMoney(said, shape, setting);
    case 'date':
      return readDate(said, shape.range, setting);
    case 'time':
      return readTime(said, setting);
  }
}

/** Types that announce themselves take their words first, so that "for four at seven" leaves "for four". */
const ORDER: SlotType['type'][] = [
  'email',
  'address',
  'code',
  'time',
  'date',
  'money',
  'phone',
  'digits',
  'enum',
  'number',
  'name',
  'yes_no',
  'text',
];

/** Finds each slot's words. No word serves two slots. */
function shareOut(
  heard: Said,
  asked: SlotQuestion,
  others: SlotQuestion[],
  setting: Omit<Setting, 'asked' | 'shared'>,
): Map<SlotQuestion, Reading> {
  const questions = asked.shape.type === 'text' ? [asked] : [asked, ...others];
  const readings = new Map<SlotQuestion, Reading>();
  let said = heard;
  const dateBefore = (question: SlotQuestion) => {
    const first = questions.slice(0, questions.indexOf(question)).findLast(({ shape }) => shape.type === 'date');
    const reading = first && readings.get(first);
    return reading && 'value' in reading ? String(reading.value) : question.after;
  };
  const take = (question: SlotQuestion, part: Said, isAsked: boolean, shared: boolean) => {
    const reading = readSlot(part, question.shape, {
      ...setting,
      topic: topicOf(question, said),
      question: question.ask,
      after: dateBefore(question),
      asked: isAsked,
      shared,
    });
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
  const alone =
    readings.size === 0
      ? readSlot(said, asked.shape, {
          ...setting,
          topic: topicOf(asked, said),
          question: asked.ask,
          after: asked.after,
          asked: true,
          shared: false,
        })
      : undefined;
  const spoken = said.words.filter(
    (word, at) => isWord(word) && !(alone && at >= alone.span.from && at < alone.span.to),
  );
  const numeric = !said.words.some((word) => /^[a-z]/.test(word) && !said.language.grammar.dictation.has(word));
  if (alone && (questions.length === 1 || (numeric && spoken.length === 0 && ('value' in alone || alone.unfinished))))
    return new Map([[asked, alone]]);

  const rank = (question: SlotQuestion) => ORDER.indexOf(question.shape.type);
  for (const question of questions.toSorted((a, b) => rank(a) - rank(b))) {
    const twins = sameType(question);
    // A value that fits two slots, neither of them asked for, belongs to neither.
    if (
      readings.has(question) ||
      (question !== asked && twins.length > 0 && !/^(enum|digits)$/.test(question.shape.type))
    )
      continue;
    // Any number can be read as a date, a time or an amount, so those wait for the leftovers unless they announce themselves.
    take(question, said, question === asked && !/^(date|time|money)$/.test(asked.shape.type), twins.length > 0);
  }
  if (!readings.has(asked)) take(asked, said, true, false);
  return readings;
}

const DICTATED: SlotType['type'][] = ['digits', 'phone', 'code'];
/** A text is all of its words, and the menu ladder accounts for the words around a choice. */
const SELF_ACCOUNTED: SlotType['type'][] = ['text', 'enum', 'yes_no'];

/** Reads the asked slot, and any others that came in the same breath, and accounts for the words around each. */
export function readSlots(
  heard: Said,
  asked: SlotQuestion,
  others: SlotQuestion[],
  setting: Omit<Setting, 'asked' | 'shared'>,
): Map<SlotQuestion, Reading> {
  if (setting.keyed) return shareOut(heard, asked, others, setting);
  const { type } = asked.shape;
  const said = DICTATED.includes(type) ? withReplacementApart(heard, type === 'code') : heard;
  const line = said.words.filter(isWord).join(' ');
  const picked = setting.mentioned?.among?.[said.language.grammar.places.findIndex((place) => place.test(line))];
  // "The first" may be a date as well, so it is read back.
  if (picked !== undefined) return new Map([[asked, { value: picked, unsure: true, span: whole(said) }]]);
  const stalls = search(said.words, said.language.grammar.stalls).map(({ span }) => span);
  const readable = SELF_ACCOUNTED.includes(type) ? said : without(said, ...stalls);
  const found = shareOut(readable, asked, others, setting);
  const read = (rest: Said, shape: SlotType, isAsked: boolean) =>
    readSlot(rest, shape, { ...setting, asked: isAsked, shared: false });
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
