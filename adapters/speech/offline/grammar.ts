import { DIGIT_WORDS } from '../../../engine/languages/english/understanding/numbers.js';
import type { VocabularyEntry } from '../../../engine/understanding/vocabulary.js';
import { END, type Prefix, tokensOf } from './moonshine.js';

/**
 * What callers say to any question, whatever it offers. Scored beside the stage's own phrases, these keep a "zero" or
 * an "uh huh" from being forced onto the nearest option.
 */
const DISTRACTORS = [...DIGIT_WORDS, 'ten', 'yes', 'yeah', 'no', 'okay', 'hello', 'what', 'uh huh', 'um', 'thank you'];
/** The tokens of a full stop, question mark, exclamation mark and comma, any of which the model may close with. */
const MARKS = [29889, 29973, 29991, 29892];
/**
 * A step costs about 10 ms, unless dictation has taken it already. `floor` is the log probability below which a phrase
 * is not worth finishing. One that the second recogniser picked is followed further.
 */
const SEARCH = { survey: { steps: 8, floor: -10 }, follow: { steps: 12, floor: -14 } };
/** Nor is one this far below the best so far. */
const BEAM = 3;

export interface Phrase {
  text: string;
  label: string;
  /** False for a distractor. */
  expected: boolean;
}

/** Every way that the model might write the phrases, as a tree of tokens. */
interface Spellings {
  next: Map<number, Spellings>;
  phrase?: Phrase;
}

export interface Grammar {
  phrases: Phrase[];
  spellings: Spellings;
}

export interface Scored {
  /** The likeliest of its label's phrases. */
  phrase: Phrase;
  /** Summed over the label's phrases and their spellings. */
  chance: number;
}

const capitalised = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

function writtenForms(text: string): string[] {
  const words = text.split(' ');
  const numerals = words.map((word) => (DIGIT_WORDS.includes(word) ? DIGIT_WORDS.indexOf(word) : word)).join(' ');
  const acronyms = words.map((word) => (word.length <= 3 ? word.toUpperCase() : word)).join(' ');
  const titled = words.map(capitalised).join(' ');
  const polite = capitalised(text).replace(/ please$/, ', please');
  return [
    text,
    capitalised(text),
    polite,
    titled,
    numerals,
    capitalised(numerals),
    acronyms,
    capitalised(words.join('-')),
  ];
}

function insert(root: Spellings, text: string, phrase: Phrase): void {
  for (const form of new Set(writtenForms(text))) {
    let node = root;
    for (const token of tokensOf(form)) {
      const child = node.next.get(token) ?? { next: new Map() };
      node.next.set(token, child);
      node = child;
    }
    node.phrase ??= phrase;
  }
}

export function buildGrammar(entries: VocabularyEntry[], homophones: (word: string) => string[]): Grammar {
  const expected = entries.flatMap(({ label, phrases }) => phrases.map((text) => ({ text, label, expected: true })));
  const distractors = DISTRACTORS.filter((text) => !expected.some((phrase) => phrase.text === text));
  const phrases = [...expected, ...distractors.map((text) => ({ text, label: text, expected: false }))];
  const spellings: Spellings = { next: new Map() };
  // A spelling belongs to the first phrase that claims it, so every phrase's own comes before any homophone.
  for (const phrase of phrases) insert(spellings, phrase.text, phrase);
  for (const phrase of phrases) for (const word of homophones(phrase.text)) insert(spellings, word, phrase);
  return { phrases, spellings };
}

/** A mark is taken for the end unless dictation has already looked past it, as in "One, two, three". */
function chanceOfClosing(prefix: Prefix): number {
  const marked = MARKS.map((mark) => prefix.children.get(mark)?.scoreWith(END) ?? prefix.scoreWith(mark));
  return [prefix.scoreWith(END), ...marked].reduce((sum, score) => sum + Math.exp(score), 0);
}

/** A best-first walk of the spellings, which gives the chance that the whole utterance is each phrase it reaches. */
async function walk(start: Prefix, root: Spellings, { steps, floor }: typeof SEARCH.survey) {
  const chances = new Map<Phrase, number>();
  const branches = (prefix: Prefix, node: Spellings) =>
    [...node.next].map(([token, child]) => ({ prefix, token, child, score: prefix.scoreWith(token) }));
  let frontier = branches(start, root);
  for (let step = 0; step < steps; step++) {
    const least = Math.max(floor, Math.log(Math.max(0, ...chances.values())) - BEAM);
    frontier = frontier.filter(({ score }) => score > least).sort((a, b) => a.score - b.score);
    const branch = frontier.pop();
    if (!branch) break;
    const prefix = await branch.prefix.extend(branch.token);
    const { phrase } = branch.child;
    if (phrase) chances.set(phrase, (chances.get(phrase) ?? 0) + chanceOfClosing(prefix));
    frontier.push(...branches(prefix, branch.child));
  }
  return chances;
}

/** The chance that the utterance is these very words, which say `phrase` and perhaps a little around it. */
export async function scoreWording(start: Prefix, wording: string, phrase: Phrase): Promise<Scored> {
  const spellings: Spellings = { next: new Map() };
  insert(spellings, wording, phrase);
  return { phrase, chance: (await walk(start, spellings, SEARCH.follow)).get(phrase) ?? 0 };
}

/** The likely labels, best first. */
export async function scoreGrammar(start: Prefix, grammar: Grammar): Promise<Scored[]> {
  const chances = await walk(start, grammar.spellings, SEARCH.survey);
  const labels = new Map<string, Scored>();
  for (const [phrase, chance] of [...chances].sort((a, b) => b[1] - a[1])) {
    const scored = labels.get(phrase.label) ?? { phrase, chance: 0 };
    scored.chance += chance;
    labels.set(phrase.label, scored);
  }
  return [...labels.values()].sort((a, b) => b.chance - a.chance);
}

/** The phrase that these tokens spell, closing mark aside. */
export function phraseSpelled(grammar: Grammar, tokens: number[]): Phrase | undefined {
  const words = MARKS.includes(tokens.at(-1) ?? END) ? tokens.slice(0, -1) : tokens;
  return words.reduce<Spellings | undefined>((node, token) => node?.next.get(token), grammar.spellings)?.phrase;
}
