import { LRUCache } from 'lru-cache';
import { LINE_RATE, lengthMs, SAMPLES_PER_MS } from '../../../engine/audio/g711.js';
import type { Utterance } from '../../../engine/call/listening.js';
import type { Vocabulary } from '../../../engine/understanding/vocabulary.js';
import { resample } from '../../audio/resample.js';
import { joinSamples, toFloat, trimQuiet } from '../../audio/samples.js';
import { buildGrammar, type Grammar, phraseSpelled, scoreGrammar, scoreWording } from './grammar.js';
import { type Dictation, dictate, loadMoonshine, MOONSHINE_RATE } from './moonshine.js';
import { loadSphinx, secondOpinion } from './sphinx.js';
import { spotUrgent } from './spot.js';
import { asDictated, type Evidence, type Openness, weigh } from './weigh.js';

/** 34 dB under the loudest part, which keeps soft consonants. */
const QUIET_SHARE = 0.02;
const MARGIN_MS = 50;
/** With much less, Moonshine hears short words as "yeah" or "okay". */
const PADDING_MS = { before: 200, after: 300 };
const PEAK = 0.5;
/** Both models were trained on rooms, never on digital silence, and make more mistakes without a faint hiss. */
const HISS = 0.003;
/** Longer than any phrase of a menu, so only dictation is worth doing. */
const PHRASE_LIMIT_MS = 4000;
/** A dictated phrase that is this likely could not be outvoted, so nobody else is asked. */
const BEYOND_DOUBT = 0.6;
const GRAMMARS_KEPT = 200;

/** The same level, padding and hiss however the line delivered the words. */
function condition(speech: Int16Array): Float32Array {
  const silence = (ms: number) => new Int16Array(ms * SAMPLES_PER_MS);
  const padded = toFloat(joinSamples([silence(PADDING_MS.before), speech, silence(PADDING_MS.after)]));
  const gain = PEAK / padded.reduce((peak, sample) => Math.max(peak, Math.abs(sample)), 0);
  // Seeded, so that the same audio is always heard the same.
  let seed = 1;
  return padded.map((sample) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return sample * gain + HISS * (seed / 2_147_483_647 - 0.5);
  });
}

function opennessOf({ open, entries }: Vocabulary): Openness {
  if (entries.every(({ label }) => label.startsWith('interrupt:'))) return 'free';
  return open ? 'mixed' : 'closed';
}

function kindOf({ tokens }: Dictation, words: string, grammar: Grammar): Evidence['dictated'] {
  if (phraseSpelled(grammar, tokens)) return 'phrase';
  const mentions = grammar.phrases.some(({ text, expected }) => expected && ` ${words} `.includes(` ${text} `));
  return mentions || /\d/.test(words) ? 'on_topic' : 'other';
}

/** Returns a function that hears one utterance of up to about 20 s. With no entries, it only dictates. */
export async function loadListener(): Promise<(samples: Int16Array, vocabulary: Vocabulary) => Promise<Utterance>> {
  const moonshine = await loadMoonshine();
  const sphinx = await loadSphinx();
  const grammars = new LRUCache<string, Grammar, Vocabulary>({
    max: GRAMMARS_KEPT,
    memoMethod: (_key, _stale, { context }) => buildGrammar(context.entries, sphinx.homophones),
  });

  return async (samples, vocabulary) => {
    const speech = trimQuiet(samples, QUIET_SHARE, MARGIN_MS * SAMPLES_PER_MS);
    if (speech.length === 0) return { text: '' };
    const audio = condition(speech);
    const start = await moonshine(await resample(audio, LINE_RATE, MOONSHINE_RATE));
    const dictation = await dictate(start, audio.length / LINE_RATE);
    const spotted = vocabulary.urgent && (await spotUrgent(start, dictation, vocabulary.urgent));
    if (spotted) return spotted;
    if (vocabulary.entries.length === 0 || lengthMs(speech) > PHRASE_LIMIT_MS) return asDictated(dictation);

    const grammar = grammars.memo(JSON.stringify(vocabulary.entries), { context: vocabulary });
    const scored = await scoreGrammar(start, grammar);
    const words = (dictation.text.toLowerCase().match(/[a-z\d']+/g) ?? []).join(' ');
    const [openness, dictated] = [opennessOf(vocabulary), kindOf(dictation, words, grammar)];
    const evidence: Evidence = { openness, dictation, dictated, scored, second: undefined };
    if (openness === 'free' || dictated === 'on_topic' || (scored[0]?.chance ?? 0) >= BEYOND_DOUBT) {
      return weigh(evidence);
    }

    const phrases = [...new Set([...scored.map(({ phrase }) => phrase), ...grammar.phrases])];
    const rival = dictated === 'other' ? words : undefined;
    const picked = secondOpinion(sphinx, audio, { phrases, rival, speechMs: lengthMs(speech) });
    if (typeof picked !== 'object') return weigh({ ...evidence, second: picked });
    const surveyed = scored.find(({ phrase }) => phrase.label === picked.phrase.label);
    const followed = await scoreWording(start, picked.wording, picked.phrase);
    const stronger = surveyed && surveyed.chance >= followed.chance ? surveyed : followed;
    return weigh({ ...evidence, scored: [...scored.filter((other) => other !== surveyed), stronger], second: picked });
  };
}
