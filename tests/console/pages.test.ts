import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { launchBrowser, newPage } from '../support/browser.js';
import { browserCaller, eventually, finishedCall } from '../support/calls.js';
import { riff } from '../support/riff.js';
import { READ_TOKEN, startStack } from '../support/stack.js';
import { archiveSimulated, DESK, SCRIPT } from './fixtures.js';

const GUIDED = `
riff: 1
name: guided
start: chat
states:
  chat:
    guidance: Find out what the caller needs.
    collect: { need: { type: text } }
    next: bye
  bye: { end: completed, say: Bye. }
`;

let stack;
let browser;
let page;
let complaints;
let recorded;

const get = async (path) => (await stack.api(`/api${path}`)).json();
const button = (name, on = page) => on.getByRole('button', { name, exact: typeof name === 'string' });
const open = (path) => page.goto(stack.url + path);
const currentNode = (name, on = page) => on.locator('.node[aria-current=true]', { hasText: name }).waitFor();

async function typeInto(caller, text) {
  await caller.listening();
  const { heard } = caller.line;
  caller.line.send({ type: 'text', text });
  await caller.line.until(() => caller.line.heard > heard);
}

/** A real call that leaves these words, and a question for staff with them as its title. */
async function callLeaving(words) {
  const caller = await browserCaller([stack.url], 'desk');
  await caller.press('2');
  await typeInto(caller, words);
  await caller.press('4');
  await eventually(async () => expect((await get(`/calls/${caller.id}`)).archived).toBe(true));
  return caller.id;
}

beforeAll(async () => {
  [stack, browser] = await Promise.all([
    startStack({ keysOnly: true, files: { ...DESK, 'guided/flow.yaml': GUIDED } }),
    launchBrowser(),
  ]);
  ({ page, complaints } = await newPage(browser));
  [recorded] = await Promise.all([callLeaving(`=1+1 ${SCRIPT}`), open(`/#token=${stack.token}`)]);
});

afterEach(() => expect(complaints.splice(0)).toEqual([]));

afterAll(async () => {
  await browser?.close();
  await stack?.stop();
});

describe('access', () => {
  const routes = () => [
    ...['/session', '/phone', '/flows', '/flows/desk', '/flows/desk/options', '/calls', '/actions', '/actions.csv'],
    ...[
      '/actions/counts',
      '/do-not-call',
      '/quality',
      '/candidates',
      '/flows/desk/options/audio?state=menu&option=hours',
    ],
    ...['', '/audio', '/peaks', '/options', '/replay.html'].map((part) => `/calls/${recorded}${part}`),
  ];
  const status = async (path, token, method = 'GET') => {
    const response = await fetch(`${stack.url}/api${path}`, {
      method,
      headers: token ? { authorization: `Bearer ${token}` } : {},
    });
    await response.arrayBuffer();
    return `${path} ${response.status}`;
  };

  test('every route and recording needs a token in the header, and either token may read', async () => {
    for (const path of routes()) {
      expect(await status(path)).toBe(`${path} 401`);
      expect(await status(path, `${stack.token}x`)).toBe(`${path} 401`);
      expect(await status(path, READ_TOKEN)).toBe(`${path} 200`);
    }
    expect(await status(`/calls?token=${stack.token}`)).toMatch(/401$/);
  });

  test('the read-only token changes nothing', async () => {
    const changes = [
      '/calls',
      '/calls/a/end',
      '/calls/a/redirect',
      '/calls/a/debug',
      '/phone/calls',
      '/phone/ringing/a/answer',
    ];
    for (const path of [...changes, '/actions/a/retry', '/do-not-call', '/candidates/a/promote']) {
      expect(await status(path, READ_TOKEN, 'POST')).toBe(`${path} 403`);
    }
  });

  test("the link's token leaves the address bar, and a wrong one is asked for again", async () => {
    const { page: visitor } = await newPage(browser);
    const response = await visitor.goto(`${stack.url}/calls#token=wrong`);
    expect(response.headers()['content-security-policy']).toMatch(
      /^default-src 'none';script-src 'self';style-src 'self';/,
    );
    await visitor.getByText('That token was not accepted.').waitFor();
    expect(visitor.url()).toBe(`${stack.url}/calls`);
    await visitor.getByLabel('Token').fill(READ_TOKEN);
    await visitor.keyboard.press('Enter');
    await visitor.getByText('Read only').waitFor();
    expect(await button('Dial out', visitor).count()).toBe(0);
    await visitor.context().close();
  });
});

test.each([
  ['/calls', { flow: 'desk' }, 400, /^to: /],
  ['/calls', { flow: 'desk', to: 'soon' }, 400, /number/],
  ['/calls', { flow: 'nothing', to: '+12025550142' }, 404, /nothing/],
  ['/calls', { flow: 'x'.repeat(200_000) }, 413, /100 kB/],
  ['/calls?limit=many', undefined, 400, /^limit: /],
  ['/calls/missing', undefined, 404, /no such call/],
  ['/calls/..%2Ftoken/audio', undefined, 404, /no such call/],
  ['/calls/%E0', undefined, 400, /cannot be read/],
  ['/actions?view=odd', undefined, 400, /^view: /],
  ['/actions/missing/retry', {}, 404, /missing/],
  ['/flows/desk/simulate', { steps: ['dance'] }, 400, /not a step/],
  ['/flows/desk/simulate', { steps: ['audio:a.wav'] }, 400, /no audio/],
  ['/candidates/a/promote', {}, 400, /needs a yes/],
  ['/nothing', undefined, 404, /no such route/],
])('bad input to %s is refused with its cause (%#)', async (path, body, status, message) => {
  const response = await stack.api(`/api${path}`, body);
  expect([response.status, (await response.json()).error.message]).toEqual([status, expect.stringMatching(message)]);
});

test('POST /api/calls dials out, and a call declined in the phone ends as busy', async () => {
  const response = await stack.api('/api/calls', { flow: 'desk', to: '+1 202 555 0143' });
  const { id } = await response.json();
  expect([response.status, response.headers.get('location')]).toEqual([201, `/api/calls/${id}`]);
  await button('Decline').click();
  expect((await finishedCall(stack, id)).outcome).toBe('busy');
  await open(`/calls/${id}`);
  await page.locator('.lead').getByText('busy', { exact: true }).waitFor();
  await page.getByRole('region', { name: 'Timeline' }).waitFor();
});

test("a call is found by the caller's words, and one cursor moves through every view", async () => {
  await open('/calls');
  await page.getByRole('searchbox').fill('no such words');
  await page.getByText('No call matches').waitFor();
  await page.getByRole('searchbox').fill('<script>alert');
  await page.locator(`a[title="${recorded}"]`).click();
  await page.locator('.trace').getByText(SCRIPT).first().waitFor();
  await page.getByRole('img', { name: 'Waveform: riff' }).waitFor();
  await currentNode('menu');

  await page.keyboard.press('ArrowRight');
  await currentNode('take');
  await page.getByRole('heading', { name: 'Visit take#1' }).waitFor();
  await button(/^ask, do/).click();
  await page.locator('.keypad [aria-current=true]', { hasText: 'ask' }).waitFor();

  await page.getByRole('slider').fill('0');
  await button('Play').click();
  await page.locator('.node.visited', { hasText: 'take' }).waitFor();
  expect(await page.getByTestId('cursor').textContent()).not.toMatch(/^0:00\.0/);
});

test('a note is kept with the call', async () => {
  await open(`/calls/${recorded}`);
  await button('Add a note').click();
  await page.getByRole('textbox', { name: 'Note' }).fill('Slow to start');
  await page.getByLabel('Your name').fill('Test operator');
  await button('Save the note').click();
  await page.getByRole('region', { name: 'Notes' }).locator('li', { hasText: 'Slow to start' }).waitFor();
  expect((await get(`/calls/${recorded}`)).annotations).toMatchObject([
    { text: 'Slow to start', author: 'Test operator' },
  ]);
});

test('an exported call shows and plays from a file, asking no server for anything', async () => {
  const file = join(stack.folder, 'replay.html');
  const { status } = await riff(['export', recorded, '--out', file, '--data', stack.dataDir], { env: stack.env });
  expect(status).toBe(0);
  const reader = await newPage(browser, { offline: true });
  await reader.page.goto(pathToFileURL(file).href);
  await reader.page.locator('.trace').getByText(SCRIPT).first().waitFor();
  await currentNode('menu', reader.page);
  await button('Play', reader.page).click();
  await reader.page.locator('.node.visited', { hasText: 'take' }).waitFor();
  expect(reader.complaints).toEqual([]);
  await reader.page.context().close();
});

test('a late tool is diagnosed in red, and its row is one click away', async () => {
  const world = { tool: () => ({ status: 'ok', value: {}, tookMs: 21_000 }) };
  await archiveSimulated(stack.context, 'desk', 'slow', ['press:2', 'say:a leak', 'press:1', 'press:9'], { world });
  await open('/calls?view=diagnosed&search=leak');
  await page.locator('a[title=slow]').click();
  await page.getByRole('list', { name: 'What went wrong' }).getByText('late tool').click();
  await page.locator('.trace .faulty [aria-current=true]').waitFor();
  await page.locator('.node').first().waitFor();
  expect(await page.locator('.node.faulty .name').allTextContents()).toContain('save');
});

test('an operator watches a live call, redirects it and ends it', async () => {
  const caller = await browserCaller([stack.url], 'desk');
  await caller.listening();
  await open(`/calls/${caller.id}`);
  await button('Redirect').click();
  await page.getByRole('combobox', { name: 'State' }).selectOption('take');
  await button('Redirect the call').click();
  await currentNode('take');
  await button('End').click();
  await button('End the call').click();
  expect(await caller.ended()).toBe('ended_by_operator');
  await page.locator('.lead').getByText('ended by operator', { exact: true }).waitFor();
});

test("a flow's page plays an option, and steps through a simulation without running tools", async () => {
  await open('/flows/desk');
  const [audio] = await Promise.all([page.waitForResponse(/options\/audio/), button('Hear hours').click()]);
  expect(Number(audio.headers()['content-length'])).toBeGreaterThan(8000);

  await page.getByRole('link', { name: 'Simulate' }).click();
  await page.getByText('your turn').waitFor();
  await button(/^2 message/).click();
  await currentNode('take');
  await page.getByLabel('Type instead of speaking').fill('a leak');
  await page.keyboard.press('Enter');
  await button('save: ok').click();
  await page.getByRole('combobox', { name: 'Outcome' }).selectOption('failed');
  await button('Run again').click();
  await page.locator('.trace').getByText('Not saved.').first().waitFor();
  await button('Undo').click();
  await currentNode('take');
});

test('a flow whose model is not set up says what it needs', async () => {
  await open('/?flow=guided');
  expect(await page.getByRole('status').filter({ hasText: 'model' }).textContent()).toContain('GEMINI_API_KEY');
});

test("staff answer a question in the queue, and the export keeps callers' words from being a formula", async () => {
  await open('/queue');
  const [download] = await Promise.all([page.waitForEvent('download'), button('Export CSV').click()]);
  expect(readFileSync(await download.path(), 'utf8')).toContain("'=1+1 <script>");

  await page.getByRole('link', { name: SCRIPT }).first().click();
  await button('Answer').click();
  await page.getByRole('radio', { name: 'closed' }).check();
  await page.getByLabel('Your name').fill('Test operator');
  await button('Answer it').click();
  await page.getByText('Nothing needs a person').waitFor();
  const { actions } = await get(`/actions?view=all&callId=${recorded}`);
  const { events } = await get(`/actions/${actions.find(({ kind }) => kind === 'question').id}`);
  expect(events).toContainEqual(expect.objectContaining({ type: 'answered', by: 'Test operator' }));
});

test('the quality page shows where callers leave and what matched nothing', async () => {
  for (const id of ['q1', 'q2'])
    await archiveSimulated(stack.context, 'desk', id, ['say:purple elephants', 'press:2', 'hangup']);
  await open('/quality?simulated=true');
  await page.getByText('All of these calls were simulated').waitFor();
  expect(await page.getByRole('region', { name: 'Where callers leave' }).locator('li').textContent()).toMatch(
    /^take2 calls/,
  );
  await page.getByRole('link', { name: /purple elephants/ }).waitFor();
});

test('a page says so when Riff does not answer, and recovers', async () => {
  await page.route('**/api/flows', (route) => route.abort());
  await open('/flows');
  await page.getByRole('alert').getByText('Riff is not answering').waitFor();
  await page.unroute('**/api/flows');
  await page.getByRole('link', { name: 'desk' }).waitFor();
});

test('no page breaks the content security policy, throws, or asks another host', async () => {
  const pages = ['/', '/flows', '/flows/desk', '/calls', `/calls/${recorded}`, '/queue', '/quality'];
  for (const path of pages) {
    await open(path);
    await page.getByRole('heading', { level: 1 }).waitFor();
    await page.locator('.loading').first().waitFor({ state: 'detached' });
  }
  expect(complaints).toEqual([]);

  // That says something only if each of the three would be noticed.
  await page.evaluate(() => {
    setTimeout(() => {
      throw new Error('Thrown on purpose.');
    });
    document.head.append(Object.assign(document.createElement('style'), { textContent: 'p { color: red }' }));
  });
  await eventually(() => expect(complaints.length).toBeGreaterThanOrEqual(2));
  const elsewhere = stack.url.replace('127.0.0.1', 'localhost');
  await page.route(`${elsewhere}/**`, (route) => route.fulfill({ body: 'Answered by the test.' }));
  await page.goto(elsewhere);
  const noticed = [/Thrown on purpose/, /Content Security Policy/, /Asked for http:..localhost/];
  expect(complaints.splice(0)).toEqual(expect.arrayContaining(noticed.map((text) => expect.stringMatching(text))));
});
