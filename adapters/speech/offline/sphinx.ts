import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import createModule from 'soundswallower';
import { LINE_RATE } from '../../../engine/audio/g711.js';
import type { Phrase } from './grammar.js';

/** A second recogniser, of another kind, whose mistakes are seldom the first one's. */
interface Sphinx {
  /** Other words that sound exactly the same, such as "for" for "four". */
  homophones(word: string): string[];
  knows(phrase: string): boolean;
  /** The best fit to a JSGF rule, however poor, unless the audio is too short for any. */
  pick(samples: Float32Array, rule: string): string;
}

export async function loadSphinx(): Promise<Sphinx> {
  const modelBase = join(dirname(createRequire(import.meta.url).resolve('soundswallower')), 'model/');
  const settings = { modelBase, printErr: () => {} };
  const library = await createModule(settings);
  const decoder = new library.Decoder({ samprate: LINE_RATE, loglevel: 'FATAL' });
  await decoder.initialize();
  const dictionary = await readFile(join(modelBase, 'en-us/dict.txt'), 'utf8');
  const soundOf = (word: string) => (/^[a-z']+$/.test(word) ? decoder.lookup_word(word) : undefined);
  let grammar = '';

  return {
    homophones(word) {
      const sound = soundOf(word);
      if (!sound) return [];
      const ending = ` ${sound}\n`;
      const found: string[] = [];
      for (let at = dictionary.indexOf(ending); at >= 0; at = dictionary.indexOf(ending, at + 1)) {
        found.push(dictionary.slice(dictionary.lastIndexOf('\n', at) + 1, at).replace(/\(\d\)$/, ''));
      }
      return found.filter((other) => other !== word && /^[a-z']+$/.test(other));
    },
    knows: (phrase) => phrase.split(' ').every(soundOf),
    pick(samples, rule) {
      const wanted = `#JSGF V1.0;\ngrammar stage;\npublic <answer> = ${rule};`;
      if (wanted !== grammar) decoder.set_grammar(wanted);
      grammar = wanted;
      decoder.start();
      decoder.process_audio(samples, false, true);
      decoder.stop();
      return decoder.get_text() ?? '';
    },
  };
}

/** Its time grows with its grammar. */
const MAX_PHRASES = 80;
/** What callers put around an option. Allowed only in speech longer than a word, whose first sound they would swallow. */
const OPENERS = ['i want', "i'd like", 'i need', 'give me', 'tell me about', 'number', 'option'];
const CARRIED_FROM_MS = 900;
const CARRIER_PHRASE = new RegExp(`^(?:(?:${OPENERS.join('|')}) )?(?:the )?(.+?)(?: please)?$`);

interface Candidates {
  /** The first recogniser's favourites come first. */
  phrases: Phrase[];
  /** The dictated words, where they are not a phrase. */
  rival: string | undefined;
  speechMs: number;
}

/** Which of the stage's phrases the second recogniser hears, and in what words. Undefined when it cannot say. */
export function secondOpinion(
  sphinx: Sphinx,
  audio: Float32Array,
  { phrases, rival, speechMs }: Candidates,
): { phrase: Phrase; wording: string; overDictation: boolean } | 'dictation' | undefined {
  // If it cannot pronounce the favourite, whatever it picks instead is no evidence against it.
  if (!phrases[0] || !sphinx.knows(phrases[0].text)) return undefined;
  const known = phrases.slice(0, MAX_PHRASES).filter(({ text }) => sphinx.knows(text));
  const listed = [...new Set(known.map(({ text }) => text))].sort().join(' | ');
  const rule = speechMs < CARRIED_FROM_MS ? listed : `[${OPENERS.join(' | ')}] [the] (${listed}) [please]`;
  const overDictation = rival !== undefined && sphinx.knows(rival);
  const wording = sphinx.pick(audio, overDictation ? `${rule} | ${rival}` : rule);
  if (wording === rival) return 'dictation';
  const bare = CARRIER_PHRASE.exec(wording)?.[1];
  const phrase = known.find(({ text }) => text === wording) ?? known.find(({ text }) => text === bare);
  return phrase && { phrase, wording, overDictation };
}
