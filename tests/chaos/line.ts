import { writeWav } from '../../adapters/audio/wav.js';
import { amplitudeAt, tones } from '../support/speech.js';

/** Each prompt is a tone, so that a caller on either transport knows by ear what it was told. */
const HERTZ = { menu: 500, news: 800, saved: 1200, promised: 1700, sorry: 2300 };
const TONE_MS = 600;

export type Prompt = keyof typeof HERTZ;

export const promptIn = (frame: Int16Array) =>
  (Object.keys(HERTZ) as Prompt[]).find((name) => amplitudeAt(frame, HERTZ[name]) > 6000);

const recording = (name: Prompt) => `{ file: ./${name}.wav, text: ${name} }`;

export const FILES = {
  ...Object.fromEntries(
    Object.entries(HERTZ).map(([name, hertz]) => [`${name}.wav`, writeWav([tones([hertz], TONE_MS)])]),
  ),
  'riff.yaml': 'gateway: { drain_for: 2s }',
  'flow.yaml': `
riff: 1
name: chaos
start: menu
tools:
  save: { http: { method: POST, url: "{{ env.BACKEND_URL }}/save" }, idempotent: true }
  promise: { http: { method: POST, url: "{{ env.BACKEND_URL }}/promise" }, idempotent: true }
  closing: { http: { method: POST, url: "{{ env.BACKEND_URL }}/closing" }, idempotent: true }
after_call:
  - { do: closing, with: { call: "{{ call.id }}" } }
states:
  menu:
    choose: ${recording('menu')}
    no_input_after: 2m
    options:
      news: { key: 1, to: news }
      save: { key: 2, to: save }
      promise: { key: 3, to: promise }
      stop: { key: 9, to: done }
  news: { say: ${recording('news')}, next: menu }
  save: { do: save, with: { call: "{{ call.id }}", lap: "{{ visits.save }}" }, next: saved, on_failure: sorry }
  promise: { do: promise, defer: true, with: { call: "{{ call.id }}", lap: "{{ visits.promise }}" }, next: promised, on_failure: sorry }
  saved: { say: ${recording('saved')}, next: menu }
  promised: { say: ${recording('promised')}, next: menu }
  sorry: { say: ${recording('sorry')}, next: menu }
  done: { end: completed }
`,
};
