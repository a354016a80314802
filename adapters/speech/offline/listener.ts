import { LRUCache } from 'lru-cache';
import { LINE_RATE, SAMPLES_PER_MS } from '../../../engine/g711.js';
import type { Utterance } from '../../../engine/listening.js';
import type { Vocabulary } from '../../../engine/understanding/vocabulary.js';
import { resample } from '../../audio/resample.js';
import { joinSamples, toFloat, trimQuiet } from '../../audio/samples.js';
import { dictate } from './dictation.js';
import { buildGrammar, type Grammar, type Phrase, phraseSpelled, type Scored, scoreGrammar } from './grammar.js';
import { loadMoonshine, MOONSHINE_RATE } from './moonshine.js';
import { loadSphinx } from './sphinx.js';
import { asDictated, weigh } from './weigh.js';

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
/** The second recogniser's time grows with its grammar. */
const MAX_SECOND_PHRASES = 60;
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

/** Returns a function that hears one utterance of up to about 20 s. With no entries, it only dictates. */
export async function loadListener(): Promise<(samples: Int16Array, vocabulary: Vocabulary) => Promise<Utterance>> {
  const moonshine = await loadMoonshine();
  const sphinx = await loadSphinx();
  const grammars = new LRUCache<string, Grammar, Vocabulary>({
    max: GRAMMARS_KEPT,
    memoMethod: (_key, _stale, { context }) => buildGrammar(context.entries, sphinx.homophones),
  });

  /** Undefined also when it prefers `rival`, the dictated words, to every phrase. */
  function secondOpinion(audio: Float32Array, grammar: Grammar, scored: Scored[], rival: string): Phrase | undefined {
    const phrases = [...new Set([...scored.map(({ phrase }) => phrase), ...grammar.phrases])];
    // If it cannot pronounce the favourite, whatever it picks instead is no evidence against it.
    if (!scored[0] || !sphinx.knows(scored[0].phrase.text)) return undefined;
    const known = phrases.slice(0, MAX_SECOND_PHRASES).filter(({ text }) => sphinx.knows(text));
    const choices = new Set([...known.map(({ text }) => text), ...(sphinx.knows(rival) ? [rival] : [])]);
    const picked = sphinx.pick(audio, [...choices].sort());
    return known.find(({ text }) => text === picked);
  }

  return async (samples, vocabulary) => {
    const speech = trimQuiet(samples, QUIET_SHARE, MARGIN_MS * SAMPLES_PER_MS);
    if (speech.length === 0) return { text: '' };
    const audio = condition(speech);
    const start = await moonshine(await resample(audio, LINE_RATE, MOONSHINE_RATE));
    const dictation = await dictate(start, audio.length / LINE_RATE);
    const { entries, open } = vocabulary;
    if (entries.length === 0 || speech.length > PHRASE_LIMIT_MS * SAMPLES_PER_MS) return asDictated(dictation);
    const grammar = grammars.memo(JSON.stringify(entries), { context: vocabulary });
    const scored = await scoreGrammar(start, grammar);
    const dictated = phraseSpelled(grammar, dictation.tokens);
    const words = (dictation.text.toLowerCase().match(/[a-z\d']+/g) ?? []).join(' ');
    const second = open ? undefined : secondOpinion(audio, grammar, scored, dictated ? '' : words);
    const onTopic = grammar.phrases.some(({ text, expected }) => expected && ` ${words} `.includes(` ${text} `));
    return weigh({ dictation, dictated, onTopic, scored, second, open });
  };
}
