import { writeWav } from '../../adapters/audio/wav.js';
import { callStore } from '../../adapters/database/calls.js';
import { formatTable } from '../../cli/output.js';
import { LINE_RATE } from '../../engine/audio/g711.js';
import { archiveKey } from '../../postflow/archive/files.js';
import { archiveSimulated } from '../console/fixtures.js';
import { launchBrowser, newPage } from '../support/browser.js';
import { startStack } from '../support/stack.js';
import { median } from './parts/figures.js';

const RUNS = 5;
const CALLS = 100_000;
const LONG_CALL_MS = 30 * 60_000;

/** A caller who picks a topic every six seconds, with a recording of noise as long as the call. */
async function archiveCall({ context }, id, lengthMs) {
  const steps = Array.from({ length: lengthMs / 6000 }, (_, n) =>
    n % 2 ? `press@6s:${1 + (n % 7)}` : 'say@6s:space weather',
  );
  const { manifest, events } = await archiveSimulated(context, 'space-channel', id, [...steps, 'hangup@1s']);
  const noise = new Int16Array(Math.round(manifest.duration_sec * LINE_RATE)).map(
    (_, n) => (n * 7919) % (n % 9973 || 1),
  );
  const recording = { on: true, tracks: { caller: 'aligned', riff: 'aligned' } };
  const blobs = await context.blobs();
  await blobs.put(archiveKey(id, 'audio_replay.wav'), writeWav([noise, noise]));
  await blobs.put(archiveKey(id, 'manifest.json'), JSON.stringify({ ...manifest, recording }));
  return events.length;
}

/** From the start of a fresh page load until each selector is on screen, by the page's own clock. */
async function timeOpening(page, url, selectors) {
  const runs = [];
  for (let run = 0; run <= RUNS; run++) {
    await page.goto('about:blank');
    await page.goto(url, { waitUntil: 'commit' });
    const shown = selectors.map((selector) =>
      page.waitForFunction((wanted) => document.querySelector(wanted) && performance.now(), selector),
    );
    runs.push(await Promise.all(shown.map(async (handle) => (await handle).jsonValue())));
  }
  return selectors.map((_, index) => median(runs.slice(1).map((times) => times[index])));
}

async function addCalls({ context }, from, to) {
  const calls = callStore(await context.database());
  const start = Date.now() - CALLS * 60_000;
  for (let n = from; n < to; n++) {
    const started_at = start + n * 60_000;
    const call = { id: `call${n}`, flow: 'space-channel', version: 'v1', direction: 'inbound', transport: 'telnyx' };
    const parties = { from: `+1202555${String(100 + (n % 100)).padStart(4, '0')}`, to: '+13125550100' };
    const ending = { ended_at: started_at + 45_000, outcome: 'completed', last_state: 'sign_off', simulated: false };
    const words = ['greeting', 'menu', 'briefing', 'sign_off', 'what is the space weather', `word${n}`];
    await calls.save({ ...call, ...parties, ...ending, started_at, diagnoses: n % 500 ? [] : ['dead_air'] }, words);
  }
  return `${start + Math.floor(to / 10) * 60_000}.call`;
}

async function timeList(stack, page, deepPage) {
  const times = [(await timeOpening(page, `${stack.url}/calls`, ['tbody tr']))[0]];
  for (const query of ['', `after=${deepPage}`, 'diagnosed=true', 'search=weather', 'search=absent']) {
    const runs = [];
    for (let run = 0; run < RUNS; run++) {
      const start = performance.now();
      await (await stack.api(`/api/calls?${query}`)).json();
      runs.push(performance.now() - start);
    }
    times.push(median(runs));
  }
  return times;
}

function printComparison(heading, labels, small, large) {
  const rows = labels.map((label, n) => [
    label,
    small[n].toFixed(0),
    large[n].toFixed(0),
    (large[n] / small[n]).toFixed(1),
  ]);
  console.log(formatTable([[...heading, 'Ratio'], ...rows]));
}

export async function benchConsole() {
  const [stack, browser] = await Promise.all([
    startStack({ keysOnly: true, flows: ['flows/space-channel'] }),
    launchBrowser(),
  ]);
  try {
    const { page } = await newPage(browser);
    await page.goto(`${stack.url}/#token=${stack.token}`);
    await archiveCall(stack, 'short', 30_000);
    const events = await archiveCall(stack, 'long', LONG_CALL_MS);
    const parts = ['.trace li', '.waveform', '.node'];
    const short = await timeOpening(page, `${stack.url}/calls/short`, parts);
    const long = await timeOpening(page, `${stack.url}/calls/long`, parts);
    const heading = ['Opening a call, median ms', '30 seconds', `30 minutes (${events} events)`];
    printComparison(heading, ['Trace and keypad', 'Waveforms', 'Graph'], short, long);

    const few = await timeList(stack, page, await addCalls(stack, 0, 1000));
    const many = await timeList(stack, page, await addCalls(stack, 1000, CALLS));
    const labels = [
      'Page on screen',
      'API: newest',
      'API: nine tenths down',
      'API: with faults',
      'API: a common word',
      'API: a word in no call',
    ];
    printComparison(['The list, median ms', '1,000 calls', '100,000 calls'], labels, few, many);
  } finally {
    await browser.close();
    await stack.stop();
  }
}
