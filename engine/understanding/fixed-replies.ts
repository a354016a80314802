import { type Language, languageOf } from '../languages/understanding.js';
import type { SlotType } from '../plan/plan.js';
import { ADDRESS_PARTS, addressOf, missingParts } from '../values/address.js';
import { regionOf } from '../values/countries.js';
import { monthComesFirst } from './slots/calendar.js';

function addressQuestions({ dictation: { address } }: Language, tag: string): string[] {
  const parts = ADDRESS_PARTS.filter((part) => part === 'unit' || missingParts(addressOf(null), tag).includes(part));
  const asks = (['number', 'street_name', ...parts] as const).map((part) => address.ask(part, regionOf(tag)));
  return parts.includes('postal_code') ? [...asks, address.badPostalCode(regionOf(tag))] : asks;
}

function reasonsFor(shape: SlotType, language: Language, tag: string): string[] {
  const { reasons, dictation } = language;
  const { digits, startAgain } = dictation;
  const { hasLetters, sayLetters, phoneTooShort, phoneTooLong, badAreaCode } = digits.replies;
  const amounts = [reasons.tooLarge, reasons.secondPoint, reasons.onlyPoint];
  const dates = [reasons.noSuchWeekday, reasons.unclearYear, reasons.needDay, reasons.needMonthAndYear, startAgain];
  const outOfRange =
    'range' in shape && shape.range ? [shape.range === 'past' ? reasons.inFuture : reasons.inPast] : [];
  const lettered =
    'pattern' in shape && shape.pattern?.includes('A') ? [sayLetters, digits.wrongForm(shape.pattern)] : [];
  return {
    text: [dictation.text.askingAgain, dictation.tooLong],
    name: [dictation.text.askingAgain],
    email: [dictation.email.incomplete, startAgain],
    address: [...addressQuestions(language, tag), startAgain],
    digits: [hasLetters, startAgain],
    phone: [phoneTooShort, phoneTooLong, badAreaCode, startAgain],
    code: [startAgain, ...lettered],
    date: [...dates, reasons.needWholeDate(monthComesFirst(tag)), ...outOfRange],
    time: [reasons.keyTheTime, reasons.tooManyMinutes, reasons.tooManyHours, startAgain],
    number: amounts,
    money: amounts,
    enum: [],
    yes_no: [],
  }[shape.type];
}

/** The replies that a slot can cause whose words do not depend on the caller's, so that they can be rendered ahead. */
export function fixedReplies(shape: SlotType, tag: string): string[] {
  const language = languageOf(tag);
  const { bound, condition, question } = language.replies;
  const accounted = !['text', 'enum', 'yes_no'].includes(shape.type);
  const objections = accounted ? [bound, condition, question] : [];
  return [
    language.answers.plainly,
    ...objections.map((reply) => reply({ type: shape.type, quoted: [] }).reply),
    ...reasonsFor(shape, language, tag),
  ];
}
