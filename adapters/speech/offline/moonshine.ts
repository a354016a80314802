import tokenizer from 'llama-tokenizer-js';
import { type InferenceSession, Tensor } from 'onnxruntime-web';
import { floatsOf, floatTensor, loadModel } from './onnx.js';

export const MOONSHINE_RATE = 16_000;
const START = 1;
export const END = 2;
/** Tokens from here up are the model's own markers, and have no text. */
const TEXT_TOKENS = 32_000;

export const tokensOf = (text: string): number[] => tokenizer.encode(text, false, true);

const textOf = (tokens: number[]): string => tokenizer.decode(tokens, false, false).trim();

/** The model's view of an utterance after some tokens of it. */
export interface Prefix {
  tokens: number[];
  /** The log probability of `tokens`. */
  score: number;
  /** The likeliest next token. */
  best: number;
  /** The log probability of `tokens` and then this one. */
  scoreWith(token: number): number;
  /** Each prefix is computed once, so dictation and grammar scoring share their work. */
  extend(token: number): Promise<Prefix>;
  /** The extensions computed so far. */
  children: ReadonlyMap<number, Prefix>;
}

type Feeds = Record<string, Tensor>;

/** The decoder's attention cache for the next step. The encoder's part is only given by the first. */
function carryOver(feeds: Feeds, outputs: InferenceSession.ReturnType, first: boolean): Feeds {
  const next: Feeds = { ...feeds, use_cache_branch: new Tensor('bool', [true]) };
  for (const [name, tensor] of Object.entries(outputs)) {
    if (name.startsWith('present.') && (first || name.includes('.decoder.'))) {
      next[name.replace('present.', 'past_key_values.')] = tensor;
    }
  }
  return next;
}

function summarise(logits: Float32Array): { best: number; logTotal: number } {
  let best = 0;
  let top = -Infinity;
  for (let token = 0; token < TEXT_TOKENS; token++) {
    const logit = logits[token] ?? -Infinity;
    if (logit > top) [best, top] = [token, logit];
  }
  let total = 0;
  for (let token = 0; token < TEXT_TOKENS; token++) total += Math.exp((logits[token] ?? -Infinity) - top);
  return { best, logTotal: top + Math.log(total) };
}

/** Returns a function from 16 kHz samples to the empty prefix. */
export async function loadMoonshine(): Promise<(samples: Float32Array) => Promise<Prefix>> {
  const encoder = await loadModel('moonshine/encoder.onnx');
  const decoder = await loadModel('moonshine/decoder.onnx');
  const noPast = Object.fromEntries(
    decoder.inputNames
      .filter((name) => name.startsWith('past_key_values.'))
      .map((name) => [name, floatTensor(new Float32Array(0), 0, 8, 1, 36)]),
  );

  async function step(tokens: number[], score: number, feeds: Feeds): Promise<Prefix> {
    const first = tokens.length === 0;
    const input_ids = new Tensor('int64', [BigInt(tokens.at(-1) ?? START)], [1, 1]);
    const outputs = await decoder.run({ ...feeds, input_ids });
    const logits = floatsOf(outputs.logits);
    // Left to itself the model hears most short clips as empty. The voice detector has already said otherwise.
    if (first) logits[END] = -Infinity;
    const { best, logTotal } = summarise(logits);
    const next = carryOver(feeds, outputs, first);
    const children = new Map<number, Prefix>();
    const scoreWith = (token: number) => score + (logits[token] ?? -Infinity) - logTotal;
    return {
      tokens,
      score,
      best,
      scoreWith,
      children,
      async extend(token) {
        const child = children.get(token) ?? (await step([...tokens, token], scoreWith(token), next));
        children.set(token, child);
        return child;
      },
    };
  }

  return async (samples) => {
    const { last_hidden_state } = await encoder.run({ input_values: floatTensor(samples, 1, samples.length) });
    if (!last_hidden_state) throw new Error('The speech encoder gave no output.');
    const use_cache_branch = new Tensor('bool', [false]);
    return step([], 0, { ...noPast, encoder_hidden_states: last_hidden_state, use_cache_branch });
  };
}

/** Digits read out with commas take about ten tokens a second, and words under half of that. */
const TOKENS_PER_SECOND = 10;
const SPARE_TOKENS = 5;

/** The model learned from old books. */
const OLD_SPELLING = /\b(to-(day|morrow|night)|good-bye?)\b/gi;

export interface Dictation {
  text: string;
  tokens: number[];
  /** Of exactly these tokens and no more. */
  chance: number;
  /** The mean chance of a word's token, which does not fall with length. */
  confidence: number;
}

/** The likeliest token at each step. */
export async function dictate(start: Prefix, seconds: number): Promise<Dictation> {
  const limit = SPARE_TOKENS + seconds * TOKENS_PER_SECOND;
  const wordScores: number[] = [];
  let prefix = start;
  while (prefix.best !== END && prefix.tokens.length < limit) {
    if (/[\p{L}\d]/u.test(textOf([prefix.best]))) wordScores.push(prefix.scoreWith(prefix.best) - prefix.score);
    prefix = await prefix.extend(prefix.best);
  }
  if (wordScores.length === 0) return { text: '', tokens: [], chance: 0, confidence: 0 };
  // A model that never ends is stuck repeating itself, and is sure of every repeat.
  const looping = prefix.best !== END;
  const mean = wordScores.reduce((sum, score) => sum + score) / wordScores.length;
  return {
    text: textOf(prefix.tokens).replace(OLD_SPELLING, (word) => word.replace('-', '')),
    tokens: prefix.tokens,
    chance: Math.exp(prefix.scoreWith(END)),
    confidence: looping ? 0 : Math.exp(mean),
  };
}
