import { EventEmitter, once } from 'node:events';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { withFallback } from '../../adapters/speech/fallback.js';
import { loadHostedEngines } from '../../adapters/speech/hosted.js';
import { OfflineRecogniser } from '../../adapters/speech/offline/recogniser.js';
import { startGemini } from '../stand-ins/gemini.js';
import { framesOf, menuOf, setupFrom, tones } from '../support/speech.js';

const menu = menuOf('billing', 'technical support');
const model = 'gemini-3.5-transcribe-live';
const offline = { source: 'offline', text: '500 ms of audio' };
let gemini;
let recogniser;
let utterance;
let told;
let uses;
const events = new EventEmitter();

beforeEach(async () => {
  gemini = await startGemini();
  const hosted = await loadHostedEngines(setupFrom({}, gemini.env));
  // The sockets are real, and the clock moves only when a test says so.
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'] });
  [utterance, told, uses] = [0, [], []];
  const listeners = {
    onWords: (words) => told.push(words) && events.emit(words.kind, words),
    onModelUse: (use) => uses.push(use) && events.emit('use'),
    onFailed: (_id, message) => events.emit('error', new Error(message)),
  };
  const hear = async (samples) => ({ text: `${samples.length / 8} ms of audio` });
  recogniser = withFallback(hosted.recogniser.open, (events) => new OfflineRecogniser(hear, events))(listeners);
});

afterEach(async () => {
  recogniser.close();
  await gemini.close();
  vi.useRealTimers();
  expect(gemini.refusals).toEqual([]);
});

function speak(hearing, listen = menu) {
  if (hearing) gemini.live.hear(hearing);
  recogniser.begin(++utterance, listen);
  for (const frame of framesOf(tones([440], 500))) recogniser.audio(utterance, frame);
}

async function finish() {
  const final = once(events, 'final');
  recogniser.end(utterance);
  return (await final)[0];
}

function say(hearing, listen = menu) {
  speak(hearing, listen);
  return finish();
}

/** Until every frame in flight has arrived: a pong follows whatever was sent before its ping. */
async function settle() {
  for (let round = 0; round < 3; round++) {
    await Promise.all(
      gemini.live.open.map(async ({ socket }) => {
        const answered = new AbortController();
        socket.ping();
        await Promise.race(['pong', 'close'].map((event) => once(socket, event, answered)));
        answered.abort();
      }),
    );
  }
}

const errors = () => uses.flatMap(({ error }) => error ?? []);

test("hears an utterance against the stage's vocabulary, with the audio that came before setup", async () => {
  speak({ interims: ['bill', 'billing'], final: ' Billing.' });
  recogniser.pause(utterance, 1);
  await finish();
  expect(told.map(({ kind, text }) => [kind, text])).toEqual([
    ['interim', 'bill'],
    ['interim', 'billing'],
    ['final', 'Billing.'],
  ]);
  expect(gemini.live.sessions).toMatchObject([
    { turns: [500], vocabulary: ['billing', 'technical support', 'one', 'two'] },
  ]);
  expect(uses).toMatchObject([{ role: 'transcriber', model, cost_usd: 0.000075 }]);
});

test('keeps its connection for one question, and connects ahead for the next', async () => {
  await say('billing');
  recogniser.expect(menu);
  await say('billing again');
  recogniser.expect(menuOf('refund'));
  await once(gemini.live, 'ready');
  await say('refund', menuOf('refund'));
  expect(gemini.live.sessions.map(({ turns, vocabulary }) => [turns.length, vocabulary[0]])).toEqual([
    [2, 'billing'],
    [1, 'refund'],
  ]);
});

test('relying on an optional finality flag: fragments with none are one utterance, after our own timer', async () => {
  speak({ interims: ['tech'], final: ['tech', 'nical sup', 'port'] });
  const final = finish();
  await once(events, 'interim');
  await settle();
  vi.advanceTimersByTime(400);
  expect(await final).toMatchObject({ text: 'technical support', source: model });
});

test('takes the last interim when the final never comes, and trusts that connection no further', async () => {
  speak({ interims: ['billing'] });
  const final = finish();
  await once(events, 'interim');
  vi.advanceTimersByTime(2000);
  expect(await final).toMatchObject({ text: 'billing', source: model });
  expect(await say('two')).toMatchObject({ text: 'two' });
  expect(gemini.live.sessions).toHaveLength(2);
});

test("late duplicate input: a final sent again, or glued to the next utterance's interim, is dropped", async () => {
  await say('Billing.');
  const again = { serverContent: { inputTranscription: { text: 'Billing.' }, generationComplete: true } };
  vi.advanceTimersByTime(55_000);
  gemini.live.sessions[0].send(again);
  await settle();
  speak({ interims: ['Billing.Support'], final: 'Support.' });
  gemini.live.sessions[0].send(again);
  await settle();
  await finish();
  expect(told.map(({ utterance, text }) => `${utterance} ${text}`)).toEqual([
    '1 Billing.',
    '1 Billing.',
    '2 Support',
    '2 Support.',
  ]);
});

test.each([
  ['closes before the final', { fault: { at: 'end', close: [1011, 'Internal error.'] } }, '1011: Internal error.'],
  ['sends a frame that is not JSON', { fault: { at: 'middle', frame: '<html>' } }, 'could not be read'],
  ['sends JSON of another shape', { fault: { at: 'middle', frame: 'null' } }, 'could not be read'],
])(
  'hears the utterance offline when the service %s, and goes back to it for the next',
  async (_name, hearing, error) => {
    expect(await say(hearing)).toMatchObject(offline);
    expect(errors()).toEqual([expect.stringContaining(error)]);
    expect(await say('billing')).toMatchObject({ text: 'billing', source: model });
  },
);

test('answers a pause offline if the service fails during it', async () => {
  speak({ fault: { at: 'middle', close: [1011, ''] } });
  recogniser.pause(utterance, 9);
  expect(await once(events, 'interim')).toMatchObject([{ ...offline, pause: 9 }]);
});

test('does not wait on a service that never finishes setting up', async () => {
  gemini.live.mute = true;
  speak();
  vi.advanceTimersByTime(3000);
  expect(await finish()).toMatchObject(offline);
  expect(errors()).toEqual([expect.stringContaining('not ready within')]);
});

test("a bad key that looks like a weak model: the caller is heard, and the provider's error is told once", async () => {
  const { key } = gemini;
  gemini.key = 'another-key';
  recogniser.expect(menu);
  await once(events, 'use');
  expect([await say(), await say()]).toMatchObject([offline, offline]);
  expect(errors()).toEqual(['Closed with code 1007: API key not valid. Please pass a valid API key.']);
  gemini.key = key;
  vi.advanceTimersByTime(30_000);
  expect(await say('billing')).toMatchObject({ source: model });
});

test.each([
  ['as the service does', { ms: 600_000, noticeMs: 50_000 }],
  ['with no warning', { ms: 600_000, noticeMs: 0 }],
  ['sooner, with a warning', { ms: 200_000, noticeMs: 50_000 }],
])(
  'a credential that expires mid-call: 25 minutes lose no utterance when connections end %s',
  async (_name, lifetime) => {
    gemini.live.lifetime = lifetime;
    for (let second = 0; second < 25 * 60; second += 25) {
      speak(`at ${second}`);
      await once(events, 'interim');
      // The caller is in mid-speech whenever a renewal falls due.
      vi.advanceTimersByTime(25_000);
      await settle();
      expect(await finish()).toMatchObject({ text: `at ${second}`, source: model });
    }
    expect(errors()).toEqual([]);
    expect(gemini.live.sessions.length).toBeGreaterThanOrEqual(3);
  },
);

test('leaves no socket open after the call', async () => {
  await say('billing');
  recogniser.close();
  await once(gemini.live, 'closed');
  expect(gemini.live.open).toEqual([]);
});
