import type { SlotQuestion } from '../../call/listening.js';
import type { SlotType } from '../../plan/plan.js';
import { wordsOf } from '../said.js';
import type { Span } from '../tokens.js';
import type { Said } from './reading.js';

const LABELLED: SlotType['type'][] = ['digits', 'code', 'address', 'phone', 'number', 'money', 'name', 'date', 'time'];

/** The words of a slot's label and of its question, without any statement that leads up to the question. */
export function topicOf({ slot, label, ask = '' }: SlotQuestion, { language }: Said): string[] {
  const sentences = ask.replace(/\{\{.*?\}\}|\{%.*?%\}/gs, ' ').split(/(?<=[.!?])\s/);
  const questions = sentences.filter((sentence) => sentence.includes('?'));
  return wordsOf([slot, label, ...(questions.length > 0 ? questions : sentences)].join(' '), language);
}

/** For each slot, the stems that name it and no other. Slots of one type are told apart by their questions too. */
function namesOf(said: Said, questions: SlotQuestion[], hasTwin: (question: SlotQuestion) => boolean): string[][] {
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
  const spans = found.map(({ span }) => span);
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
export function labelledSpans(said: Said, questions: SlotQuestion[]): Map<SlotQuestion, Span> {
  const hasTwin = (question: SlotQuestion) =>
    questions.some((other) => other !== question && other.shape.type === question.shape.type);
  const stems = said.words.map(said.language.grammar.stem);
  const places = namesOf(said, questions, hasTwin).map((names) => stems.findLastIndex((stem) => names.includes(stem)));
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
