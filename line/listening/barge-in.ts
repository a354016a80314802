import { distance } from 'fastest-levenshtein';
import { lengthMs } from '../../engine/audio/g711.js';
import type { Expectation, Listen, Meaning } from '../../engine/call/listening.js';
import { urgentIn } from '../../engine/call/urgent.js';
import { DIGIT_WORDS } from '../../engine/languages/english/understanding/numbers.js';
import type { Phrasing } from '../../engine/plan/plan.js';
import { wordSet } from '../../engine/understanding/language/words.js';
import { wordsOf } from '../../engine/understanding/said.js';
import type { Clip } from '../speaking/clip-queue.js';
import { type EchoDetector, MAX_ECHO_DELAY_MS } from './echo.js';
import { isDictation } from './endpointing.js';

/** A word's time in a clip is guessed from its place in the text, and a recogniser may report it late. */
const LOOK_BACK_MS = 2_500;
const LOOK_AHEAD_MS = 1_000;
/** The share of an utterance's words that must follow the prompt, in order, for it to be an echo. */
const ECHO_SHARE = 0.75;

const MURMURS = wordSet('uh huh uhhuh um umm mm mmm hm hmm mhm mmhmm ah aha oh ooh er wow');
const NODS = wordSet('okay that is right alright all i see got it gotcha cool great nice good thanks thank you really');
const YESES = wordSet('yes yeah yep yup sure correct');
const MAX_BACKCHANNEL_WORDS = 4;
/** A recogniser makes words of any murmur ("Amen" for "uh-huh"), but is far less sure of them than of real ones. */
const MURMUR = { mostMs: 1_300, mostConfidence: 0.4 };

/** Words said while the line was speaking, and what they would mean. */
export interface Overlap {
  text: string;
  confidence: number | undefined;
  startedAt: number;
  endedAt: number;
  listen: Listen;
  meaning: Meaning;
}

/** Whether the words name an urgent interrupt, even if only to deny it. */
export const isUrgent = ({ listen, meaning }: Overlap): boolean => urgentIn(listen, meaning) !== undefined;

/** The flow's own words for the urgent interrupt that was plainly meant, to stand in for words that cannot be kept. */
export function urgentName({ listen, meaning }: Overlap): string | undefined {
  const name = meaning.kind === 'interrupt' ? urgentIn(listen, meaning) : undefined;
  return listen.interrupts.find((interrupt) => interrupt.name === name)?.aliases[0] ?? name;
}

/** "2" and "two" alike, and a number as its digits. */
const plainWords = (text: string): string[] =>
  wordsOf(text).flatMap((word) =>
    /^\d+$/.test(word) ? [...word].map((digit) => DIGIT_WORDS[Number(digit)] ?? digit) : word,
  );

const alike = (a: string, b: string): boolean => a === b || (a.length > 3 && distance(a, b) <= a.length / 4);

function phrasings(expect: Expectation): Phrasing[] {
  if (expect.kind === 'option') return expect.options;
  if (expect.kind === 'yes_no') return phrasings(expect.otherwise);
  return expect.kind === 'slot' && expect.asked.shape.type === 'enum' ? expect.asked.shape.values : [];
}

/** Whether the words are just what the prompt invites: an option's own name or alias, and no more. */
function isInvited(words: string[], { expect, interrupts }: Listen): boolean {
  const said = words.join(' ');
  return [...phrasings(expect), ...interrupts].some(({ name, aliases }) =>
    [name, ...aliases].some((phrase) => plainWords(phrase).join(' ') === said),
  );
}

/** The words that were played between two times. */
function playedWords(echo: EchoDetector, from: number, to: number): string[] {
  const spans = new Map<Clip, { from: number; to: number }>();
  for (const { clip, offset, audio } of echo.between(from, to)) {
    spans.set(clip, { from: spans.get(clip)?.from ?? offset, to: offset + audio.length });
  }
  return [...spans].flatMap(([clip, span]) => {
    const words = plainWords(clip.spoken);
    const perSample = words.length / clip.audio.length;
    return words.slice(Math.floor(span.from * perSample), Math.ceil(span.to * perSample));
  });
}

/** How many of `words` follow `played` from its start, allowing each to skip a word. */
function followed(words: string[], played: string[]): number {
  let next = 0;
  return words.filter((word) => {
    const found = played.slice(next, next + 3).findIndex((other) => alike(word, other));
    if (found >= 0) next += found + 1;
    return found >= 0;
  }).length;
}

/**
 * Whether words are the prompt coming back. A caller picks a word out of a prompt, but an echo repeats a run of it,
 * so a lone answer is taken for an echo only on a line that has echoed before, at the very time that it played.
 */
export function isEcho(
  { text, startedAt, endedAt, listen, meaning }: Overlap,
  echo: EchoDetector,
  echoedBefore: boolean,
): boolean {
  const last = echo.between(endedAt - MAX_ECHO_DELAY_MS, endedAt).at(-1);
  if (!last || last.at + lengthMs(last.audio) <= startedAt - MAX_ECHO_DELAY_MS) return false;
  const words = plainWords(text);
  const answers = meaning.kind !== 'no_match' && (words.length === 1 || isInvited(words, listen));
  // Once the echo's loudness is known, what got this far was louder.
  if (words.length === 0 || (answers && (!echoedBefore || echo.path))) return false;
  const played = answers
    ? playedWords(echo, startedAt - MAX_ECHO_DELAY_MS / 2, endedAt)
    : playedWords(echo, startedAt - LOOK_BACK_MS, endedAt + LOOK_AHEAD_MS);
  // "I have chest pain" is most of "if you have chest pain", and must not be lost on a line that has never echoed.
  const share = urgentIn(listen, meaning) !== undefined && !echoedBefore ? 1 : ECHO_SHARE;
  return played.some((_, start) => followed(words, played.slice(start)) >= words.length * share);
}

/** Whether words only show that the caller is listening. `asking`: the speech is itself a question. */
export function isBackchannel(overlap: Overlap, asking: boolean): boolean {
  const { text, confidence = 1, startedAt, endedAt, listen, meaning } = overlap;
  const unclear = confidence < MURMUR.mostConfidence && endedAt - startedAt < MURMUR.mostMs;
  if (unclear && (meaning.kind === 'no_match' || isDictation(listen.expect))) return true;
  const words = wordsOf(text);
  const nodding = words.every((word) => MURMURS.has(word) || NODS.has(word) || YESES.has(word));
  if (!nodding || words.length > MAX_BACKCHANNEL_WORDS || isInvited(words, listen)) return false;
  const { expect } = listen;
  const wantsYes = expect.kind === 'yes_no' || (expect.kind === 'slot' && expect.asked.shape.type === 'yes_no');
  return !(
    asking &&
    wantsYes &&
    meaning.kind !== 'no_match' &&
    (words[0] === 'that' || words.some((word) => YESES.has(word)))
  );
}
