import type { SlotType } from '../plan/plan.js';
import { ADDRESS_PARTS } from '../values/address.js';
import { countryOf, regionOf } from '../values/countries.js';
import { type Language, languageOf } from './language/language.js';
import { monthComesFirst } from './slots/calendar.js';

function addressQuestions({ dictation: { address } }: Language, tag: string): string[] {
  const { regions, postalCodes } = countryOf(tag);
  const parts = ADDRESS_PARTS.filter(
    (part) => (part !== 'region' || regions) && (part !== 'postal_code' || postalCodes),
  );
  const asks = (['number', 'street_name', ...parts] as const).map((part) => address.ask(part, regionOf(tag)));
  return postalCodes ? [...asks, address.badPostalCode(regionOf(tag))] : asks;
}

function reasonsFor(shape: SlotType, language: Language, tag: string): string[] {
  const { reasons, dictation } = language;
  const { digits, startAgain } = dictation;
  const { hasLetters, sayLetters, phoneTooShort, phoneTooLong, badAreaCode } = digits.replies;
  const amounts = [reasons.tooLarge, reasons.secondPoint, reasons.onlyPoint];
  switch (shape.type) {
    case 'text':
      return [dictation.text.askingAgain, dictation.tooLong];
    case 'name':
      return [dictation.text.askingAgain];
    case 'email':
      return [dictation.email.incomplete, startAgain];
    case 'address':
      return [...addressQuestions(language, tag), startAgain];
    case 'digits':
      return [hasLetters, startAgain];
    case 'phone':
      return [phoneTooShort, phoneTooLong, badAreaCode, startAgain];
    case 'code':
      return [startAgain, ...(shape.pattern?.includes('A') ? [sayLetters, digits.wrongForm(shape.pattern)] : [])];
    case 'date':
      return [
        ...[reasons.noSuchWeekday, reasons.unclearYear, reasons.needDay, reasons.needMonthAndYear, startAgain],
        reasons.needWholeDate(monthComesFirst(tag)),
        ...(shape.range === 'past' ? [reasons.inFuture] : shape.range === 'future' ? [reasons.inPast] : []),
      ];
    case 'time':
      return [reasons.keyTheTime, reasons.tooManyMinutes, reasons.tooManyHours, startAgain];
    case 'number':
    case 'money':
      return amounts;
    case 'enum':
    case 'yes_no':
      return [];
  }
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
