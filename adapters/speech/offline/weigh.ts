import type { Utterance } from '../../../engine/call/listening.js';
import { LEAST_CONFIDENCE, SURE_CONFIDENCE } from '../../../engine/understanding/confidence.js';
import type { Phrase, Scored } from './grammar.js';
import type { Dictation } from './moonshine.js';

/** Whether a good answer is nearly always one of the stage's phrases, often one, or only when it is an interrupt. */
export type Openness = 'closed' | 'mixed' | 'free';

/** The belief from which a phrase is acted on. A wrong route costs far more than a question. */
const ACT = 0.65;
/** `otherWords`: how much rarer than a listed phrase any other words are. `ask`: the belief that is worth a question. */
const PRIORS: Record<Openness, { otherWords: number; ask: number }> = {
  closed: { otherWords: 0.05, ask: 0.02 },
  mixed: { otherWords: 0.1, ask: 0.15 },
  free: { otherWords: 1, ask: ACT },
};
const DISTRACTOR_PRIOR = 0.1;
/** The second recogniser is right about nine times in ten, so its pick multiplies the odds about this much. */
const SECOND_OPINION = 20;
/** The weight of words that neither model came near. A longer phrase is far less likely to fit them by accident. */
const UNHEARD_OF = { weight: 0.02, perLetters: 5, mostPower: 2.5 };
/** Other phrases are passed on while they have this share of the best one's weight. */
const ALTERNATIVE_SHARE = 0.2;

export interface Evidence {
  openness: Openness;
  dictation: Dictation;
  /** `phrase`: it spells one, so `scored` counts it. `on_topic`: it has one within it, or a number. */
  dictated: 'phrase' | 'on_topic' | 'other';
  scored: Scored[];
  /** The second recogniser's pick, and whether the dictated words were among its choices. */
  second: { phrase: Phrase; overDictation: boolean } | 'dictation' | undefined;
}

const rounded = (confidence: number): number => Math.floor(confidence * 1000) / 1000;

export const asDictated = ({ text, confidence }: Dictation): Utterance => ({ text, confidence: rounded(confidence) });

/** Maps belief onto the scale that the matcher's thresholds are on, keeping its order. */
function confidenceOf(belief: number): number {
  if (belief >= ACT) return rounded(SURE_CONFIDENCE + ((belief - ACT) / (1 - ACT)) * (1 - SURE_CONFIDENCE));
  return rounded(LEAST_CONFIDENCE + (belief / ACT) * (SURE_CONFIDENCE - LEAST_CONFIDENCE));
}

function dictationWeight({ openness, dictation, dictated, second }: Evidence): number {
  if (dictated === 'phrase') return 0;
  // In a closed question, two votes for an unlisted word still leave its nearest option worth asking about.
  const plausible = dictated === 'on_topic' || (second === 'dictation' && openness !== 'closed');
  return dictation.chance * (plausible ? 1 : PRIORS[openness].otherWords);
}

/** Several words that fit the audio better than the dictation does are worth a question, on that evidence alone. */
function lastResort({ dictation, second }: Evidence): Utterance {
  const phrase = typeof second === 'object' && second.overDictation ? second.phrase : undefined;
  if (!phrase?.expected || !phrase.text.includes(' ')) return asDictated(dictation);
  return { text: phrase.text, confidence: LEAST_CONFIDENCE };
}

/** Chooses between the stage's phrases and the dictation, by each one's chance times how often callers say such things. */
export function weigh(evidence: Evidence): Utterance {
  const { openness, dictated, scored, second } = evidence;
  const weighed = scored
    .map(({ phrase, chance }) => {
      const support = typeof second === 'object' && phrase.label === second.phrase.label ? SECOND_OPINION : 1;
      return { phrase, chance, weight: chance * support * (phrase.expected ? 1 : DISTRACTOR_PRIOR) };
    })
    .sort((a, b) => b.weight - a.weight);
  const [best, ...others] = weighed;
  if (!best) return lastResort(evidence);
  const power = Math.min(UNHEARD_OF.mostPower, Math.max(1, best.phrase.text.length / UNHEARD_OF.perLetters));
  const total = weighed.reduce(
    (sum, { weight }) => sum + weight,
    UNHEARD_OF.weight ** power + dictationWeight(evidence),
  );
  // When the two recognisers prefer different options, neither is acted on.
  const overruled = others.some(({ phrase, chance }) => phrase.expected && chance > best.chance);
  const belief = Math.min(best.weight / total, overruled ? ACT / 2 : 1);
  const worthAsking = best.phrase.expected && dictated !== 'on_topic';
  if (belief < (worthAsking ? PRIORS[openness].ask : ACT)) return lastResort(evidence);
  const alternatives = others
    .filter(({ phrase, weight }) => phrase.expected && weight >= ALTERNATIVE_SHARE * best.weight)
    .map(({ phrase }) => phrase.text);
  return { text: best.phrase.text, ...(alternatives.length > 0 && { alternatives }), confidence: confidenceOf(belief) };
}
