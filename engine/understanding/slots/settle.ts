import type { SlotType } from '../../plan.js';
import { accountFor } from '../accounting.js';
import type { Span } from '../tokens.js';
import { attempts, type Reading, type Said, without } from './reading.js';

interface Surroundings {
  shape: SlotType;
  asked: boolean;
  /** Words that other slots have taken. */
  taken: Span[];
  topic: string[];
  read(said: Said, shape: SlotType, asked: boolean): Reading | undefined;
}

/** A text is all of its words, and the menu ladder accounts for the words around a choice. */
const SELF_ACCOUNTED: SlotType['type'][] = ['text', 'enum', 'yes_no'];
/** Kinds of value that callers volunteer, and that announce themselves. */
const VOLUNTEERED: SlotType[] = [{ type: 'time' }, { type: 'date' }];
const MAX_VALUES = 4;

const spansOf = ({ span, also = [] }: Reading): Span[] => [span, ...also];

/** The other values of the reading's type in the same answer. */
function rivalsOf(said: Said, reading: Reading, { shape, asked, read }: Surroundings): Reading[] {
  // Any words make a name, so only those that were taken back are another.
  if (shape.type === 'name')
    return attempts(said)
      .flatMap((attempt) => read(attempt, shape, asked) ?? [])
      .filter(({ span }) => span.to <= reading.span.from);
  const found = [reading];
  while (found.length < MAX_VALUES) {
    const next = read(without(said, ...found.flatMap(spansOf)), shape, asked);
    if (!next || (!('value' in next) && shape.type === 'email')) break;
    found.push(next);
  }
  return found.slice(1);
}

const quote = ({ text, tokens }: Said, { from, to }: Span): string =>
  text.slice(tokens[from]?.from, tokens[to - 1]?.to);

/** What a reading comes to once the rest of the answer is accounted for. */
export function settle(said: Said, reading: Reading, around: Surroundings): Reading | undefined {
  const { shape, taken, topic, read } = around;
  if (SELF_ACCOUNTED.includes(shape.type) || 'objection' in reading) return reading;
  const others = [...taken];
  for (const kind of VOLUNTEERED.filter(({ type }) => type !== shape.type)) {
    const other = read(without(said, ...others, ...spansOf(reading)), kind, false);
    if (other) others.push(...spansOf(other));
  }
  const readings = [reading, ...rivalsOf(without(said, ...others), reading, around)];
  const judged = readings.map((one) => {
    const rivals = readings.filter((other) => other !== one).map(({ span }) => span);
    const marks = { value: [one.span], rivals, others: [...others, ...readings.flatMap(({ also = [] }) => also)] };
    return { one, ...accountFor(said, marks, topic) };
  });
  const best =
    judged.find(({ account }) => account === 'plain') ??
    judged.find(({ account }) => account === 'unexplained') ??
    judged[0];
  if (!best || best.account === 'plain') return best?.one ?? reading;
  const { one, account, line } = best;
  if (account === 'unexplained') return 'value' in one ? { ...one, unsure: true } : one;
  // A fragment that is no value in itself is not worth quoting back.
  if (account !== 'stall' && !('value' in one)) return undefined;
  if (account === 'stall') return { objection: account, span: one.span };
  const quoted = readings.toSorted((a, b) => a.span.from - b.span.from).map(({ span }) => quote(said, span));
  return {
    objection: account,
    reply: said.language.replies[account]({ type: shape.type, quoted, line }),
    span: one.span,
  };
}
