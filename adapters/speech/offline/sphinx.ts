import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import createModule from 'soundswallower';
import { LINE_RATE } from '../../../engine/audio/g711.js';

/** A second recogniser, of another kind, whose mistakes are seldom the first one's. */
export interface Sphinx {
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
