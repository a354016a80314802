import { distance } from 'fastest-levenshtein';
import type { Listen, Utterance } from '../../../engine/call/listening.js';
import { LEAST_CONFIDENCE } from '../../../engine/understanding/confidence.js';
import { hearUrgent } from '../../../engine/understanding/urgent.js';
import { speakName } from '../../../engine/wording/values.js';
import type { Dictation } from './moonshine.js';
import { END, type Prefix, tokensOf } from './moonshine.js';
import { asDictated } from './weigh.js';

/** Dictated words with more of their letters wrong than this are something else. */
const MOST_UNLIKE = 0.6;
/** Shorter phrases are like too many other words. */
const LEAST_LETTERS = 6;
/** One that is wrong costs a step or two of the decoder. */
const MOST_TRIED = 4;
/** Tokens scored past the phrase, so that it must also fit what follows. */
const FOLLOWING_TOKENS = 2;

/**
 * The log odds against the dictation from which a phrase is acted on, and asked about. A missed phrase costs far more
 * than a question, and words that were rightly dictated are mostly beyond -14.
 */
const ODDS = { act: -2.5, ask: -9 };

interface Spotted {
  /** The dictation, with the phrase in place of the words that are like it. */
  text: string;
  /** The log of how much likelier the model finds that than the dictation, so nearly always below zero. */
  odds: number;
  respelled: boolean;
}

interface Place {
  phrase: string;
  from: number;
  to: number;
  unlike: number;
  /** The words have every letter of the phrase, and are only cut differently: "can to" for "can't". */
  respelled: boolean;
}

const letters = (text: string): string => text.toLowerCase().replace(/[^a-z\d]/g, '');

/** The run of dictated words that is spelled most like the phrase. */
function nearest(text: string, phrase: string): Place | undefined {
  const words = [...text.matchAll(/[\p{L}\d']+/gu)];
  const wanted = letters(phrase);
  const most = phrase.split(' ').length + 1;
  const places = words.flatMap(({ index: from }, first) =>
    words.slice(first, first + most).map((last) => {
      const to = last.index + last[0].length;
      const written = letters(text.slice(from, to));
      const edits = distance(written, wanted);
      const respelled = edits <= 1 && written.length === wanted.length + edits;
      return { phrase, from, to, unlike: edits / wanted.length, respelled };
    }),
  );
  return places.sort((a, b) => a.unlike - b.unlike)[0];
}

/** Gives up once the score is under `floor`. */
async function scoreOf(start: Prefix, tokens: number[], floor = -Infinity): Promise<number> {
  let prefix = start;
  for (const token of tokens.slice(0, -1)) {
    if (prefix.scoreWith(token) < floor) return -Infinity;
    prefix = await prefix.extend(token);
  }
  return prefix.scoreWith(tokens.at(-1) ?? END);
}

async function rescore(start: Prefix, { text, tokens }: Dictation, place: Place): Promise<Spotted> {
  const { phrase, from, to, respelled } = place;
  const written = phrase.replace(/\bi\b/g, 'I');
  const cased = from === 0 ? written.charAt(0).toUpperCase() + written.slice(1) : written;
  const changed = text.slice(0, from) + cased + text.slice(to);
  const [ours, theirs] = [
    [...tokensOf(changed), END],
    [...tokens, END],
  ];
  let shared = 0;
  while (shared < Math.min(ours.length, theirs.length) - 1 && ours.at(-1 - shared) === theirs.at(-1 - shared)) shared++;
  const unscored = Math.max(0, shared - FOLLOWING_TOKENS);
  const dictated = await scoreOf(start, theirs.slice(0, theirs.length - unscored));
  const score = await scoreOf(start, ours.slice(0, ours.length - unscored), dictated + ODDS.ask);
  return { text: changed, odds: score - dictated, respelled };
}

/** A caller may speak for someone else, so "I can't breathe" is also tried without its first word. */
const formsOf = (phrase: string): string[] => [
  phrase,
  ...(phrase.split(' ').length > 2 ? [phrase.replace(/^\S+ /, '')] : []),
];

/**
 * Dictation takes the likeliest token at each step, so one slip loses urgent words: "I can to breathe". This tries each
 * urgent phrase where the dictation comes near it. Undefined if the dictation has one already, or none fits the audio.
 */
export async function spotUrgent(start: Prefix, dictation: Dictation, listen: Listen): Promise<Utterance | undefined> {
  if (hearUrgent(listen, { text: dictation.text })) return undefined;
  const places = listen.interrupts
    .flatMap(({ name, aliases, examples }) => [speakName(name), ...aliases, ...examples])
    .flatMap((phrase) => formsOf(phrase.toLowerCase()))
    .filter((phrase) => letters(phrase).length >= LEAST_LETTERS)
    .flatMap((phrase) => nearest(dictation.text, phrase) ?? [])
    .filter(({ unlike }) => unlike <= MOST_UNLIKE)
    .sort((a, b) => a.unlike - b.unlike);
  const tried: Spotted[] = [];
  for (const place of places.slice(0, MOST_TRIED)) tried.push(await rescore(start, dictation, place));
  const best = tried.sort((a, b) => b.odds - a.odds).find(({ text }) => hearUrgent(listen, { text }));
  if (!best || best.odds < ODDS.ask) return undefined;
  if (best.odds >= ODDS.act || best.respelled) return { ...asDictated(dictation), text: best.text };
  return { text: dictation.text, alternatives: [best.text], confidence: LEAST_CONFIDENCE / 2 };
}
