import { canonicalJson } from '../../json.js';
import type { SlotType } from '../../plan/plan.js';
import type { Objection, Rule } from '../language/findings.js';
import { isWord, overlap, quote, type Span, within, without } from '../language/words.js';
import { attempts, type Said } from '../said.js';
import { type Reading, spansOf } from './reading.js';

/** `plain`: every word is explained. `unexplained`: some word is not, so the value needs a read-back. */
export type Account = 'plain' | 'unexplained' | Objection;

/** The stretches of an answer that a reader has explained. */
interface Marks {
  value: Span[];
  /** Other values that would have answered the same question. */
  rivals?: Span[];
  /** Values of other slots, or of other kinds. */
  others?: Span[];
}

/** What an answer is held against. */
export interface Asking {
  type: SlotType['type'];
  /** The words of the slot's question and label. */
  topic: string[];
  /** Words that the caller may repeat freely: those, and the same of each other slot that the answer fills. */
  echoes: string[];
}

function lineOf(words: string[], { value, rivals = [], others = [] }: Marks): string {
  const marked: (string | undefined)[] = [...words];
  const mark = (spans: Span[], letter: string) => {
    for (const { from, to } of spans) if (to > from) marked.fill(undefined, from, to)[from] = letter;
  };
  mark(others, 'O');
  mark(rivals, 'R');
  mark(value, 'V');
  return marked.filter((word) => word !== undefined).join(' ');
}

const strip = (line: string, { pattern }: Rule): string => line.replace(pattern, '').replace(/ {2,}/g, ' ').trim();

/** The words that no carrier phrase covers. Each rule sees the whole line, so that none can make a phrase for another. */
function uncarried(line: string, carrierPhrases: Rule[]): string[] {
  const letters = line.split('');
  for (const { pattern } of carrierPhrases)
    for (const { 0: phrase, index } of line.matchAll(pattern)) letters.fill(' ', index, index + phrase.length);
  return letters.join('').split(' ').filter(isWord);
}

/** Accounts for every word of an answer. */
function accountFor(said: Said, marks: Marks, { type, topic, echoes }: Asking): Account {
  const { harmless, objections, invitations, doubts, query, carrierPhrases, neutralWords, echoesOf } =
    said.language.grammar;
  const holds = ({ types, when }: Rule) => (types?.includes(type) ?? true) && (when?.(topic) ?? true);
  const whole = lineOf(said.words, marks);
  const line = harmless.filter(holds).reduce(strip, whole);
  const isFound = ({ pattern }: Rule) => line.search(pattern) >= 0;
  const { objection } = objections.filter(holds).find(isFound) ?? {};
  if (objection) return invitations[objection]?.test(topic.join(' ')) ? 'unexplained' : objection;
  if (query.test(whole) || doubts.filter(holds).some(isFound)) return 'unexplained';
  const isEcho = echoesOf(echoes);
  const explained = (word: string) => word === 'V' || word === 'O' || neutralWords.has(word) || isEcho(word);
  const plain = line.includes('V') && uncarried(line, carrierPhrases.filter(holds)).every(explained);
  return plain ? 'plain' : 'unexplained';
}

interface Surroundings extends Omit<Asking, 'type'> {
  /** The answer without its stalls, which no reader is to take a value from. */
  readable: Said;
  shape: SlotType;
  asked: boolean;
  /** Words that other slots have taken. */
  taken: Span[];
  read(said: Said, shape: SlotType, asked: boolean): Reading | undefined;
}

/** Kinds of value that callers volunteer, and that announce themselves. */
const VOLUNTEERED: SlotType[] = [{ type: 'time' }, { type: 'date' }, { type: 'number' }];
const COUNTING: SlotType['type'][] = ['number', 'money', 'digits', 'code', 'address'];
/** The parts of a booking. One of these is the same whichever day, time or head count is said beside it. */
const BOOKED: SlotType['type'][] = ['date', 'time', 'number', 'name'];
/** An answer with more values of one type than this is a list, or noise. */
const maxValues = ({ type }: SlotType): number => (type === 'address' ? 3 : 8);

/** The other values of the reading's type in the same answer. */
function rivalsOf(said: Said, reading: Reading, { shape, asked, read }: Surroundings): Reading[] {
  // Any words make a name, so only those that were taken back are another.
  if (shape.type === 'name')
    return attempts(said)
      .flatMap((attempt) => read(attempt, shape, asked) ?? [])
      .filter(({ span }) => span.to <= reading.span.from);
  const found = [reading];
  while (found.length <= maxValues(shape)) {
    const next = read(without(said, ...found.flatMap(spansOf)), shape, asked);
    if (!next || (!('value' in next) && (shape.type === 'email' || shape.type === 'address'))) break;
    found.push(next);
  }
  return found.slice(1);
}

/** Where the caller gave a time, a date or a head count that nobody asked for. */
function volunteered(rest: Said, { shape, read }: Surroundings): Span[] {
  const spans: Span[] = [];
  for (const kind of VOLUNTEERED) {
    if (kind.type === shape.type || (kind.type === 'number' && COUNTING.includes(shape.type))) continue;
    const other = read(without(rest, ...spans), kind, false);
    if (other) spans.push(...spansOf(other));
  }
  return spans;
}

const isSame = (a: Reading, b: Reading): boolean =>
  a === b || ('value' in a && 'value' in b && canonicalJson(a.value) === canonicalJson(b.value));

function objected(said: Said, objection: Objection, readings: Reading[], { type }: SlotType): Reading | undefined {
  const inOrder = readings.toSorted((a, b) => a.span.from - b.span.from);
  const [first] = inOrder;
  if (!first || objection === 'stall') return first && { objection, span: first.span };
  const quoted = inOrder.map(({ span }) => quote(said, span));
  const reply = said.language.replies[objection]({ type, quoted });
  const isLowerBound = objection === 'bound' && said.language.grammar.lowerBound.test(said.words.join(' '));
  const counted = objection === 'range' || objection === 'choice' || isLowerBound;
  const from = type === 'date' && counted && 'value' in first && String(first.value);
  const values = inOrder.flatMap((one) => ('value' in one ? [one.value] : []));
  const among = objection === 'choice' && values.length === inOrder.length && values;
  const mentioned = { ...(from && { from }), ...(among && { among }) };
  return { objection, reply: { ...reply, ...((from || among) && { mentioned }) }, span: first.span };
}

/** What a reading comes to once the rest of the answer is accounted for. */
export function settle(said: Said, reading: Reading, around: Surroundings): Reading | undefined {
  const { readable, shape, taken, topic, echoes } = around;
  if (said.words.every((word, at) => (!isWord(word) && word !== '?') || within(at, [reading.span]))) return reading;
  const known = (reading.rivals ?? []).filter(({ span }) => !taken.some((other) => overlap(span, other)));
  const spare = volunteered(without(readable, ...taken, ...[reading, ...known].flatMap(spansOf)), around);
  const rivals = reading.rivals ? known : rivalsOf(without(readable, ...taken, ...spare), reading, around);
  const readings = [reading, ...rivals];
  if (readings.length > maxValues(shape)) return undefined;
  // "Forty tomorrow" is not forty now, so there a day that no slot takes stays unexplained.
  const also = readings.flatMap((one) => one.also ?? []);
  const others = [...taken, ...(BOOKED.includes(shape.type) ? spare : []), ...also];
  const asking = { type: shape.type, topic, echoes };
  const judged = readings.map((one) => {
    const spans = (same: boolean) => readings.filter((other) => isSame(one, other) === same).map(({ span }) => span);
    return { one, account: accountFor(said, { value: spans(true), rivals: spans(false), others }, asking) };
  });
  // One value may stand though another is refused, but not though it is one of two.
  const undecided = judged.some(({ account }) => account === 'range' || account === 'choice');
  const standing =
    judged.find(({ account }) => account === 'plain') ??
    judged.find(({ account }) => account === 'unexplained' && !undecided);
  const { one, account } = standing ?? judged[0] ?? { one: reading, account: 'unexplained' };
  if (account === 'plain') return one;
  if (account === 'unexplained') return 'value' in one ? { ...one, unsure: true, unexplained: true } : one;
  // A fragment that is no value in itself is not worth quoting back.
  if ('reason' in one && one.unfinished && account !== 'bound' && account !== 'stall' && readings.length === 1)
    return undefined;
  return objected(said, account, readings, shape);
}
