import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { writeWav } from '../../adapters/audio/wav.js';
import { speakAsCaller } from '../../cli/caller/script.js';
import { splitSentences } from '../../engine/wording/sentences.js';
import { bugReports } from '../../flows/space-channel/bug-reports.js';
import { launchBrowser, newPage } from '../support/browser.js';
import { eventually, finishedCall } from '../support/calls.js';
import { startStack } from '../support/stack.js';
import { DESK, SCRIPT } from './fixtures.js';

/** It asks again after a second's silence. */
const HASTY = `
riff: 1
name: hasty
start: take
states:
  take: { collect: { note: { type: text, ask: Go on. } }, no_input_after: 1s, attempts: 12, next: bye }
  bye: { end: completed, say: Bye. }
`;

let stack;
let browser;
let site;
const siteUrl = () => `http://127.0.0.1:${site.address().port}`;

beforeAll(async () => {
  site = createServer((request, response) => {
    response.setHeader('content-type', 'text/html');
    response.end(
      `<script src="${stack.url}/embed.js"></script><riff-call flow="${request.url.slice(1)}">Ring us</riff-call>`,
    );
  }).listen(0, '127.0.0.1');
  await once(site, 'listening');
  const project = `public: { flows: { desk: ["${siteUrl()}"], hasty: ["${siteUrl()}"] } }`;
  [stack, browser] = await Promise.all([
    startStack({ flows: ['flows/space-channel'], files: { ...DESK, 'hasty/flow.yaml': HASTY, 'riff.yaml': project } }),
    launchBrowser(),
  ]);
});

afterAll(async () => {
  site?.close();
  await browser?.close();
  await stack?.stop();
});

const button = (page, name) => page.getByRole('button', { name, exact: typeof name === 'string' });
const lineIs = (page, status) => page.getByTestId('line-status').filter({ hasText: status }).waitFor();
const captioned = (page, text) => page.getByRole('log').getByText(text).first().waitFor();

async function dial(page, flow) {
  await page.goto(`${stack.url}/#token=${stack.token}`);
  await page.getByRole('combobox', { name: 'Flow' }).selectOption(flow);
  await button(page, 'Call').click();
  return (await page.getByRole('link', { name: /this call/ }).getAttribute('href')).split('/').at(-1);
}

/** Chromium plays its WAV each time the microphone is opened. Opening it again lets a test speak on cue, not by the clock. */
function speakOnCue() {
  const create = AudioContext.prototype.createMediaStreamSource;
  AudioContext.prototype.createMediaStreamSource = function (first) {
    const input = this.createGain();
    let stream = first;
    const audio = stream.getTracks()[0].getConstraints();
    create.call(this, stream).connect(input);
    window.reopenMicrophone = async () => {
      stream.getTracks()[0].stop();
      stream = await navigator.mediaDevices.getUserMedia({ audio });
      create.call(this, stream).connect(input);
    };
    return input;
  };
}

test('a caller with a WAV for a microphone says one option, presses another, files a bug and says goodbye', async () => {
  const microphone = join(stack.folder, 'microphone.wav');
  const quiet = new Int16Array(4000);
  writeFileSync(microphone, writeWav([quiet]));
  const speech = await stack.context.speech();
  const { plan, content } = await (await stack.context.catalog()).answering('space-channel');
  const talking = await launchBrowser({ microphone });
  onTestFinished(() => talking.close());
  const { page, complaints } = await newPage(talking);
  await page.addInitScript(speakOnCue);
  const received = [];
  page.on('websocket', (socket) =>
    socket.on('framereceived', ({ payload }) => Buffer.isBuffer(payload) && received.push(payload)),
  );

  /** A loaded machine can break up the microphone's audio, and then the caller says it again, as a person would. */
  async function say(words, reply) {
    writeFileSync(
      microphone,
      writeWav([Int16Array.from([...quiet, ...(await speakAsCaller(speech, words)), ...quiet])]),
    );
    await eventually(async () => {
      await page.evaluate(() => window.reopenMicrophone());
      await page.getByRole('log').getByText(reply).first().waitFor({ timeout: 15_000 });
    });
  }
  /** The first second of the sentence that only this briefing has, byte for byte. */
  async function hear(topic) {
    const text = splitSentences(content[topic].text)[1];
    const clip = Buffer.from(speech.clips.peek({ text }, 'PCMU', plan.version).subarray(0, 8000));
    await eventually(() => expect(Buffer.concat(received).includes(clip)).toBe(true));
  }

  const id = await dial(page, 'space-channel');
  await captioned(page, 'Press or say 1');
  await say('space weather', 'This is a sample briefing.');
  await hear('space_weather');
  await button(page, /^4/).click();
  await hear('ufo_reports');
  await page.keyboard.press('8');
  await captioned(page, 'Tell me what went wrong.');
  await lineIs(page, 'Listening');
  await say('the music is too loud', 'Your report is saved.');
  await say('goodbye', 'Thanks for calling');
  await lineIs(page, 'Call ended');

  const call = await finishedCall(stack, id);
  expect((await call.handle.describe()).status.name).toBe('COMPLETED');
  expect(call.outcome).toBe('completed');
  expect(call.path.filter((state) => state !== 'menu')).toEqual([
    'greeting',
    'briefing',
    'briefing',
    'describe',
    'send',
    'filed',
    'sign_off',
  ]);
  expect(new Set(call.eventsOf('transcription').flatMap(({ source, text }) => (text ? source : [])))).toEqual(
    new Set(['offline']),
  );
  expect(call.eventsOf('audio_done').map(({ how }) => how)).toContain('acknowledged');
  const reports = await (await stack.context.database())
    .tables(bugReports)
    .selectFrom('bug_reports')
    .selectAll()
    .execute();
  expect(reports).toMatchObject([{ call_id: id, text: expect.stringMatching(/music|loud/i) }]);
  expect(complaints).toEqual([]);
}, 240_000);

test('with the microphone refused, keys and typing carry a call across a dropped socket', async () => {
  const { page, complaints } = await newPage(browser);
  await page.addInitScript(() => {
    window.WebSocket = class extends WebSocket {
      constructor(url) {
        super(url);
        window.lastSocket = this;
      }
    };
  });
  const id = await dial(page, 'desk');
  await page.getByText('No microphone is available').waitFor();
  await lineIs(page, 'Listening');
  // The key is pressed in the same tick as the drop, so it can only arrive on the next socket.
  await page.evaluate(() => {
    window.lastSocket.close();
    window.dispatchEvent(new KeyboardEvent('keydown', { key: '2' }));
  });
  await captioned(page, 'Go on.');
  await page.getByLabel('Type instead of speaking').fill(SCRIPT);
  await page.keyboard.press('Enter');
  await captioned(page, SCRIPT);
  await page.locator('.line-status').getByText('menu').waitFor();
  await button(page, 'Hang up').click();

  const call = await finishedCall(stack, id);
  expect(call).toMatchObject({
    path: ['menu', 'take', 'save', 'menu'],
    slots: { note: SCRIPT },
    outcome: 'caller_hung_up',
  });
  expect(call.eventsOf('line_attached').map(({ resumed }) => resumed)).toEqual([false, true]);
  expect(call.eventsOf('key_pressed')).toHaveLength(1);
  expect(complaints).toEqual([]);
  await page.context().close();
});

test('with no carrier, a promised text shows in the phone and a callback rings there', async () => {
  const { page } = await newPage(browser);
  await dial(page, 'desk');
  await lineIs(page, /Speaking|Listening/);
  await button(page, /^3/).click();
  await page.getByRole('cell', { name: 'We will ring.' }).waitFor();
  await page.getByRole('heading', { name: 'For +12025550142' }).waitFor();
  await button(page, 'Answer').click();
  await captioned(page, 'Ringing back.');
  await page.locator('.line-status').getByText('reached').waitFor();
  expect((await (await stack.api('/api/phone')).json()).ringing).toEqual([]);
  await page.context().close();
});

test('the call button on another site calls a public flow with no token, and is refused any other', async () => {
  const { page, complaints } = await newPage(browser);
  await page.goto(`${siteUrl()}/space-channel`);
  await button(page, 'Ring us').click();
  expect(await page.getByRole('alert').filter({ hasText: /./ }).textContent()).toMatch(/may not call/);

  await page.goto(`${siteUrl()}/desk`);
  await button(page, 'Ring us').click();
  await captioned(page, 'Pick.');
  await button(page, '1').click();
  await captioned(page, 'Nine to five.');
  await button(page, 'Hang up').click();
  await button(page, 'Ring us').waitFor();
  // The microphone's code comes from Riff too, which another origin must be allowed to load.
  await page.evaluate((url) => new AudioContext().audioWorklet.addModule(url), `${stack.url}/capture.js`);
  expect(complaints).toEqual([]);
  await page.context().close();
});

test.concurrent.for([
  ['the phone', (page) => dial(page, 'hasty')],
  ['the call button', (page) => page.goto(`${siteUrl()}/hasty`).then(() => button(page, 'Ring us').click())],
])('a sentence typed slowly in %s is waited for', async ([, ring], { expect }) => {
  const { page } = await newPage(browser);
  const received = [];
  page.on('websocket', (socket) =>
    socket.on('framereceived', ({ payload }) => typeof payload === 'string' && received.push(JSON.parse(payload))),
  );
  const timeouts = () => received.findLast(({ type }) => type === 'status').timeouts;
  // Forty words a minute.
  const type = (text) => page.getByLabel('Type instead of speaking').pressSequentially(text, { delay: 300 });
  await ring(page);
  await captioned(page, 'Go on.');
  await type('please ');
  const before = timeouts();
  await type('ring me back soon');
  await page.keyboard.press('Enter');
  await eventually(() => expect(received.at(-1)).toEqual({ type: 'end', outcome: 'completed' }));
  expect(timeouts()).toBe(before);
  await page.context().close();
});
