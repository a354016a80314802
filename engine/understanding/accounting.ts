import type { Mentioned } from '../call/listening.js';
import type { SlotType } from '../plan/plan.js';
import type { Said } from './said.js';
import { isWord, type Span } from './tokens.js';

/** What makes an answer that holds a value something other than that value. */
export type Objection = 'stall' | 'negation' | 'range' | 'choice' | 'bound' | 'condition' | 'question';

/** `plain`: every word is explained. `unexplained`: some word is not, so the value needs a read-back. */
export type Account = 'plain' | 'unexplained' | Objection;

/** The stretches of an answer that a reader has explained. */
export interface Marks {
  value: Span[];
  /** Other values that would have answered the same question. */
  rivals?: Span[];
  /** Values of other slots, or of other kinds. */
  others?: Span[];
}

/**
 * A pattern over an answer's words joined by single spaces. In that line the value reads as `V`, each rival as `R`,
 * and each other value as `O`.
 */
export interface Rule {
  pattern: RegExp;
  /** The types of slot that it holds for. Default: all. */
  types?: SlotType['type'][];
  /** The questions that it holds for, judged by their words and their slot's label. Default: all. */
  when?(topic: string[]): boolean;
}

/** What an answer is held against. */
export interface Asking {
  type: SlotType['type'];
  /** The words of the slot's question and label. */
  topic: string[];
  /** Words that the caller may repeat freely: those, and the same of each other slot that the answer fills. */
  echoes: string[];
}

export interface Grammar {
  /** Set phrases whose words mislead ("if that's possible"), and values that were taken back. Removed first, in order. */
  harmless: Rule[];
  /** Tried in order on what is left. */
  objections: (Rule & { objection: Objection })[];
  /** Words in a question that make an objection a fair answer to it, which is then read back. */
  invitations: Partial<Record<Objection, RegExp>>;
  /** Orders of harmless words that need a read-back all the same. */
  doubts: Rule[];
  /** A whole answer that is the value, said as a question: "Friday?". */
  query: RegExp;
  /** Phrases that carry a value and leave it as it is. */
  carriers: Rule[];
  /** Words that may be left over wherever they stand. */
  glue: ReadonlySet<string>;
  /** Words that start a value afresh: "no", "sorry", "I mean". */
  correction: RegExp;
  /** The word ahead of a value that is being replaced: "not 4413, 4412". */
  refusal: string;
  /** Requests for time: "one second", "let me check". */
  stalls: RegExp;
  /** Whole answers to "Which one?": the first value named, and the second. */
  places: RegExp[];
  /** A bound that gives the earliest value, and not the latest. */
  lowerBound: RegExp;
  /** A word that may stand between a slot's label and its value, and one of them that must. */
  labelTail: RegExp;
  copula: RegExp;
  /** All that stands between a label said as a verb and its value: "return it on Friday". */
  labelObject: RegExp;
  /** What stands between a value and a label that follows it: "Friday for the return". */
  labelLead: RegExp;
  /** Whether a word of a question can tell it from another that asks for the same type: "return", but not "which". */
  tellsApart(word: string): boolean;
  /** A word of many labels, which names no slot by itself: "number". */
  vagueLabel: string;
  /** Words that stand between the numbers of a date: "of", "the". */
  numberLinks: ReadonlySet<string>;
  /** Words that belong to dictated digits: "oh", "double". */
  dictation: ReadonlySet<string>;
  /** Whether a word of an answer only repeats the question. */
  echoesOf(topic: string[]): (word: string) => boolean;
  /** The caller speaks of something that has happened. */
  pastTense: RegExp;
  stem(word: string): string;
}

/** With `asks`, the reply is a question, and stands in place of the flow's own. */
export interface Reply {
  reply: string;
  asks?: true;
  mentioned?: Mentioned;
}

export interface Objected {
  type: SlotType['type'];
  /** The caller's own words for the value and its rivals, in the order said. */
  quoted: string[];
}

export type Replies = Record<Exclude<Objection, 'stall'>, (objected: Objected) => Reply>;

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

/** The words that no carrier covers. Each rule sees the whole line, so that none can make a phrase for another. */
function uncarried(line: string, carriers: Rule[]): string[] {
  const letters = line.split('');
  for (const { pattern } of carriers)
    for (const { 0: phrase, index } of line.matchAll(pattern)) letters.fill(' ', index, index + phrase.length);
  return letters.join('').split(' ').filter(isWord);
}

/** Accounts for every word of an answer. */
export function accountFor(said: Said, marks: Marks, { type, topic, echoes }: Asking): Account {
  const { harmless, objections, invitations, doubts, query, carriers, glue, echoesOf } = said.language.grammar;
  const holds = ({ types, when }: Rule) => (types?.includes(type) ?? true) && (when?.(topic) ?? true);
  const whole = lineOf(said.words, marks);
  const line = harmless.filter(holds).reduce(strip, whole);
  const isFound = ({ pattern }: Rule) => line.search(pattern) >= 0;
  const { objection } = objections.filter(holds).find(isFound) ?? {};
  if (objection) return invitations[objection]?.test(topic.join(' ')) ? 'unexplained' : objection;
  if (query.test(whole) || doubts.filter(holds).some(isFound)) return 'unexplained';
  const isEcho = echoesOf(echoes);
  const explained = (word: string) => word === 'V' || word === 'O' || glue.has(word) || isEcho(word);
  const plain = line.includes('V') && uncarried(line, carriers.filter(holds)).every(explained);
  return plain ? 'plain' : 'unexplained';
}
