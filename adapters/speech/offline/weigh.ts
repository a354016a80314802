import type { Utterance } from '../../../engine/listening.js';
import { LEAST_CONFIDENCE, SURE_CONFIDENCE } from '../../../engine/understanding/confidence.js';
import type { Dictation } from './dictation.js';
import type { Phrase, Scored } from './grammar.js';

/** The second recogniser is right about nine times in ten, so its pick multiplies the odds about this much. */
const SECOND_OPINION = 20;
/** How much rarer than a phrase that the stage asked for is a bystander, and any other words. */
const PRIOR = { bystander: 0.1, offMenu: 0.05, openQuestion: 1 };
/** The weight of words that neither the grammar nor dictation came near. */
const UNHEARD_OF = 0.02;
/** The belief at which a phrase is acted on, and at which it is worth a question. A wrong route costs far more. */
const BELIEF = { act: 0.75, ask: 0.02 };
/** Other phrases are passed on while they have this share of the best one's weight. */
const ALTERNATIVE_SHARE = 0.2;

export interface Evidence {
  dictation: Dictation;
  /** The phrase that the dictation spells, if any. */
  dictated: Phrase | undefined;
  /** The dictation has one of the stage's phrases within it, as in "the weather, please". */
  onTopic: boolean;
  scored: Scored[];
  /** The second recogniser's pick. */
  second: Phrase | undefined;
  open: boolean;
}

const rounded = (confidence: number): number => Math.floor(confidence * 1000) / 1000;

export const asDictated = ({ text, confidence }: Dictation): Utterance => ({ text, confidence: rounded(confidence) });

/** Maps belief onto the scale that the matcher's thresholds are on, keeping its order. */
function confidenceOf(belief: number): number {
  const between = (from: number, to: number, low: number, high: number) =>
    low + ((belief - from) / (to - from)) * (high - low);
  const confidence =
    belief >= BELIEF.act
      ? between(BELIEF.act, 1, SURE_CONFIDENCE, 1)
      : between(BELIEF.ask, BELIEF.act, LEAST_CONFIDENCE, SURE_CONFIDENCE);
  return rounded(confidence);
}

/** Chooses between the stage's phrases and the dictation, by each one's chance times how often callers say such things. */
export function weigh({ dictation, dictated, onTopic, scored, second, open }: Evidence): Utterance {
  const otherPrior = open ? PRIOR.openQuestion : PRIOR.offMenu;
  const weighed = scored
    .map(({ phrase, chance }) => {
      const prior = phrase.expected ? 1 : Math.max(PRIOR.bystander, otherPrior);
      // The second recogniser must pick a phrase, which says little when most answers are not among them.
      const support = !open && phrase.label === second?.label ? SECOND_OPINION : 1;
      return { phrase, weight: chance * prior * support };
    })
    .sort((a, b) => b.weight - a.weight);
  const otherWords = UNHEARD_OF + (dictated ? 0 : dictation.chance * (onTopic ? 1 : otherPrior));
  const total = weighed.reduce((sum, { weight }) => sum + weight, otherWords);
  const [best] = weighed;
  const belief = (best?.weight ?? 0) / total;
  if (!best || belief < (open || (onTopic && !dictated) ? BELIEF.act : BELIEF.ask)) return asDictated(dictation);
  if (!best.phrase.expected) {
    return open || belief < BELIEF.act
      ? asDictated(dictation)
      : { text: best.phrase.text, confidence: confidenceOf(belief) };
  }
  const alternatives = weighed
    .slice(1)
    .filter(({ phrase, weight }) => phrase.expected && weight >= ALTERNATIVE_SHARE * best.weight)
    .map(({ phrase }) => phrase.text);
  return { text: best.phrase.text, ...(alternatives.length > 0 && { alternatives }), confidence: confidenceOf(belief) };
}
