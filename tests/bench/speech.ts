import { joinSamples } from '../../adapters/audio/samples.js';
import { speakAsCaller } from '../../cli/caller/script.js';
import { formatTable } from '../../cli/output.js';
import { framesOf, listenFor, menuOf, openSpeech } from '../support/speech.js';
import { median } from './parts/figures.js';

const WORDS = ['launches', 'news', 'weather', 'missions', 'network', 'radio', 'two', 'seven'];
const SENTENCE = 'The water in the kitchen has been running since early this morning.';

async function medianMs(inputs, work) {
  const times = [];
  for (const input of [...inputs, ...inputs, ...inputs]) {
    const start = performance.now();
    await work(input);
    times.push(performance.now() - start);
  }
  return median(times);
}

/** As the gateway does it: one turn, asked for its final. */
function hear(speech, samples, listen) {
  return new Promise((resolve, reject) => {
    const recogniser = speech.recogniser({ onWords: resolve, onFailed: (_turn, why) => reject(new Error(why)) });
    recogniser.begin(1, listen);
    recogniser.audio(1, samples);
    recogniser.end(1);
  });
}

/** Frame by frame, each waiting for the last to be judged, so that only calls are batched and not time. */
async function detect(speech, samples, calls) {
  let [judged, onJudged] = [0, () => {}];
  const detectors = Array.from({ length: calls }, () =>
    speech.detector(() => {
      judged++;
      onJudged();
    }),
  );
  for (const [index, frame] of framesOf(samples).entries()) {
    for (const detector of detectors) detector.feed(frame, 20 * index);
    const due = calls * Math.floor((160 * index + frame.length) / 256);
    while (judged < due) {
      await new Promise((resolve) => {
        onJudged = resolve;
      });
    }
  }
}

export async function benchSpeech() {
  const speech = openSpeech();
  await speech.warm();
  const words = await Promise.all(WORDS.map((text) => speakAsCaller(speech, text)));
  const sentence = await speakAsCaller(speech, SENTENCE);
  const talk = joinSamples(words).subarray(0, 16_000);
  const menu = menuOf(...WORDS.slice(0, 6), 'report a bug');
  const live = { version: '', cache: false };
  const wordMs = joinSamples(words).length / 8 / words.length;
  const measured = [
    ['Hear a menu word', wordMs, await medianMs(words, (word) => hear(speech, word, menu))],
    [
      'Dictate a sentence',
      sentence.length / 8,
      await medianMs([sentence], (all) => hear(speech, all, listenFor({ kind: 'open' }))),
    ],
    [
      'Render a sentence',
      sentence.length / 8,
      await medianMs([SENTENCE], (text) => speech.clips.render({ text }, 'PCMU', live)),
    ],
    ['Detect voice, one call talking', 2000, await medianMs([1], (calls) => detect(speech, talk, calls))],
    ['Detect voice, each of 50 talking', 2000, (await medianMs([50], (calls) => detect(speech, talk, calls))) / 50],
  ];
  await speech.close();
  const rows = measured.map(([name, audioMs, ms]) => [name, ms.toFixed(0), `${((100 * ms) / audioMs).toFixed(1)}%`]);
  console.log(formatTable([['Offline speech', 'Median ms', "Of the audio's length"], ...rows]));
}
