import anyAscii from 'any-ascii';
import { DAYS, MONTHS } from '../../../engine/time/written-time.js';

/** "Jan." before a number is a month, and elsewhere may be a person. */
const CALENDAR = [
  ...MONTHS.map((name): [RegExp, string] => [
    new RegExp(`\\b${name.slice(0, 3)}t?\\.(?= \\d)|(?<=\\d )${name.slice(0, 3)}t?\\.`, 'g'),
    name,
  ]),
  ...DAYS.map((name): [RegExp, string] => [
    new RegExp(`\\b${name.slice(0, 3)}(?:s|rs?)?\\.(?=,? \\S|[-–])`, 'g'),
    name,
  ]),
];

const STAND_INS: [RegExp, string][] = [
  ...CALENDAR,
  [/\b[Aa]pt\.(?= [#A-Z\d])/g, 'apartment'],
  [/\b[Ss]te\.(?= (?:[#\d]|[A-Z]\d*\b))/g, 'suite'],
  [/\b[Ee]xt\.(?= ?\d)/g, 'extension '],
  [/\bNo\.(?= ?\d)/g, 'number '],
  [/\bBlvd\b\.?/g, 'Boulevard'],
  [/[‘’ʼ]/g, "'"],
  [/[“”«»]/g, '"'],
  [/(?<=\d)–(?=\d)/g, ' to '],
  [/\s*[–—]\s*/g, ', '],
  [/−/g, ' minus '],
  [/°\s*C\b/g, ' degrees Celsius'],
  [/°\s*F\b/g, ' degrees Fahrenheit'],
  [/°/g, ' degrees '],
  [/€\s*(\d+(?:[.,]\d+)*)/g, '$1 euros'],
  [/£\s*(\d+(?:[.,]\d+)*)/g, '$1 pounds'],
  [/€/g, ' euros '],
  [/#(?=\d)/g, 'number '],
  [/#/g, ' pound '],
  [/(?<!\S)\*(?=[\s.,?!]|$)/g, 'star'],
  [/\*/g, ''],
  [/&/g, ' and '],
  [/(?<=[aeiou])ñ/gi, 'ny'],
];

/** Flite reads ASCII only, garbles the rest, and misreads the keypad's symbols. */
export function speakable(text: string): string {
  return STAND_INS.reduce((result, [pattern, words]) => result.replace(pattern, words), text.normalize('NFKC'))
    .replace(/[\p{L}\p{M}\p{N}]+/gu, anyAscii)
    .replace(/[^ -~]/g, ' ')
    .replace(/ +/g, ' ')
    .trim();
}
