import { EventEmitter } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import express from 'express';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createTelephonyActivities } from '../../activities/telephony.js';
import { dialPolicyOf } from '../../adapters/carriers/config.js';
import { openTelephony } from '../../adapters/carriers/telephony.js';
import { readTicket } from '../../adapters/carriers/tickets.js';
import { openMemoryDatabase } from '../../adapters/database/database.js';
import { silentLogger } from '../../adapters/logger.js';
import { packagePath } from '../../adapters/package-paths.js';
import { createVault } from '../../adapters/vault.js';
import { CARRIERS } from '../../cli/carriers.js';
import { listen } from '../../cli/services/http.js';
import { CallSocket } from '../../gateway/call-socket.js';
import { identify } from '../../gateway/connection.js';
import { playHoldLine } from '../../gateway/hold-line.js';
import { webhookRoutes } from '../../gateway/webhooks.js';

const sources = readdirSync(packagePath('.'), { withFileTypes: true })
  .filter(({ name }) => !/^(\.|node_modules$|dist$|tests$)/.test(name))
  .flatMap((entry) =>
    entry.isDirectory()
      ? readdirSync(packagePath(entry.name), { recursive: true }).map((file) => `${entry.name}/${file}`)
      : entry.name,
  )
  .filter((file) => /\.(tsx?|mjs)$/.test(file));

describe.each(CARRIERS)('$label', (definition) => {
  const { name } = definition;

  test('is named by no source outside its folder, but for the list of carriers', () => {
    const found = sources
      .filter((file) => !file.startsWith(`adapters/carriers/${name}/`))
      .filter((file) => new RegExp(name, 'i').test(readFileSync(packagePath(file), 'utf8')));
    expect(found).toEqual(['cli/carriers.ts']);
  });

  test('is held to the contract', () => {
    expect(readFileSync(packagePath(`tests/calls/${name}.test.ts`), 'utf8')).toContain(`carrierContract(${name},`);
  });

  test('is sent whole frames while a socket waits for its call', () => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const wire = definition.wire('c1', 'PCMU');
    const sent = [];
    const socket = { connectedAt: Date.now(), send: (data) => sent.push(wire.parse(data)) };
    const stop = playHoldLine({ socket, translator: wire.translator }, { peek: () => new Uint8Array(13_200) });
    vi.advanceTimersByTime(1000);
    stop();
    expect(sent.map(({ type, audio }) => audio?.length ?? type)).toEqual([13_280, 'clear']);
  });

  test('has a stream refused that never says which leg it carries', async () => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const webSocket = Object.assign(new EventEmitter(), { readyState: 1, OPEN: 1, CLOSED: 3 });
    const connection = identify(new CallSocket(webSocket), { call: 'c1' }, '', { definition });
    webSocket.emit('message', Buffer.from('{"event":"connected"}'), false);
    await vi.advanceTimersByTimeAsync(10_000);
    expect(await connection).toBeUndefined();
  });
});

describe('two carriers at once', () => {
  const vault = createVault();
  const NUMBERS = { north: '+12025550100', south: '+12025550101' };

  /** Two carriers that note their commands, and take a call by the reply to its webhook. */
  async function twoCarriers(env = { NORTH_KEY: 'set', SOUTH_KEY: 'set' }, more = {}) {
    const commands = [];
    const define = (name: string) => ({
      name,
      label: name,
      variables: [`${name.toUpperCase()}_KEY`],
      webhookPaths: [`/${name}/voice`, `/${name}/status`],
      replyWithinMs: 60_000,
      open: async () => ({
        readWebhook: async ({ body }) => JSON.parse(body),
        answer: async (_leg, _call, url) => commands.push(`${name} answer`) && { contentType: 'text/xml', body: url },
        dial: async () => commands.push(`${name} dial`) && 'leg',
        hangUp: async (leg) => void commands.push(`${name} hang up ${leg}`),
      }),
    });
    const project = { env, publicUrl: 'https://riff.example.com', numbers: {} };
    const sections = { north: { from: NUMBERS.north }, south: { from: NUMBERS.south } };
    const telephony = await openTelephony(['north', 'south'].map(define), { ...project, ...sections, ...more });
    const database = openMemoryDatabase();
    onTestFinished(() => database.close());
    return { telephony, commands, activities: createTelephonyActivities({ telephony, vault, database }) };
  }

  const ring = { call: 'c1', flow: 'desk', to: '+12025550142', ringForMs: 5000, detectMachine: false };

  test("a call goes out through its number's carrier, and its commands follow it", async () => {
    const { activities, commands } = await twoCarriers();
    const { via, leg } = await activities.ringOut({ ...ring, from: NUMBERS.south });
    await activities.hangUpLeg({ carrier: via, leg });
    expect(commands).toEqual(['south dial', 'south hang up leg']);
  });

  test('a call with no number of its own goes through the carrier that has the default caller id', async () => {
    const { activities } = await twoCarriers(undefined, { north: {}, numbers: { [NUMBERS.south]: 'desk' } });
    expect((await activities.ringOut({ ...ring, from: null })).via).toBe('south');
  });

  test('the one whose variable is set is chosen, and a command for the other names the variable', async () => {
    const { activities } = await twoCarriers({ SOUTH_KEY: 'set' });
    expect((await activities.ringOut({ ...ring, from: null })).via).toBe('south');
    await expect(activities.hangUpLeg({ carrier: 'north', leg: 'leg' })).rejects.toThrow('NORTH_KEY');
  });

  test('with neither in use, the browser phone is limited by the section that `riff check` reads', async () => {
    const sections = { north: {}, south: { countries: ['GB'] } };
    const { activities } = await twoCarriers({}, sections);
    expect(dialPolicyOf([{ name: 'north' }, { name: 'south' }], { numbers: {}, ...sections }).section).toBe('south');
    await expect(activities.ringOut({ ...ring, from: null })).rejects.toThrow('south.countries');
  });

  const DESK = { plan: { needsCaller: true } };
  const incoming = { id: 'e1', incoming: { leg: 'leg', to: NUMBERS.south } };

  async function serveWebhooks(telephony, answering = async () => DESK) {
    const told = [];
    const services = {
      vault,
      logger: silentLogger,
      metrics: { webhooks: { inc() {} } },
      catalog: { nameForNumber: () => 'desk', answering },
      workflows: { tellOfCarrier: async (_call, event) => told.push(event) },
    };
    const calls = { reserve() {}, held() {} };
    const listening = await listen({ port: 0, host: '127.0.0.1' });
    onTestFinished(listening.close);
    listening.serve(express().use(telephony.accounts.map((account) => webhookRoutes(services, calls, account))));
    async function post(path: string, webhook: object) {
      const response = await fetch(listening.url + path, { method: 'POST', body: JSON.stringify(webhook) });
      return [response.headers.get('content-type'), await response.text()];
    }
    return { post, told };
  }

  test.each([
    ['gets the reply that came too late for the first', 'resolve', 1],
    ['is handled afresh if the first failed after its reply was due', 'reject', 2],
  ])('a repeated webhook %s', async (_what, ending, lookUps) => {
    const { telephony, commands } = await twoCarriers();
    for (const { definition } of telephony.accounts) definition.replyWithinMs = 1;
    const slow = {};
    const first = new Promise((resolve, reject) => Object.assign(slow, { resolve, reject }));
    const answering = vi.fn().mockReturnValueOnce(first).mockResolvedValue(DESK);
    const { post } = await serveWebhooks(telephony, answering);
    expect((await post('/south/voice', incoming))[1]).toBe('OK');
    slow[ending](DESK);
    expect((await post('/south/voice', incoming))[1]).toMatch(/^wss:/);
    expect([commands, answering.mock.calls.length]).toEqual([['south answer'], lookUps]);
  });

  test("a webhook gets its carrier's own reply, and the same again when it is repeated", async () => {
    const { telephony, commands } = await twoCarriers();
    const { post, told } = await serveWebhooks(telephony);
    const [type, streamUrl] = await post('/south/voice', incoming);
    expect(await post('/south/voice', incoming)).toEqual([type, streamUrl]);
    expect([type, commands]).toEqual([expect.stringContaining('text/xml'), ['south answer']]);
    expect(streamUrl).toMatch(/^wss:\/\/riff\.example\.com\/south\/stream\//);
    expect(readTicket(vault, streamUrl)).toMatchObject({ transport: 'south', begin: { flow: 'desk' } });

    await post('/south/status', { id: 'e2', report: { call: 'c1', event: { type: 'beep', leg: 'leg' } } });
    expect(told).toMatchObject([{ type: 'beep', carrier: 'south' }]);
  });
});
