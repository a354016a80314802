import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { inboundCallId } from '../../adapters/carriers/carrier.js';
import { startTelnyx } from '../stand-ins/telnyx.js';
import { startBackend } from '../support/backend.js';
import { eventually, finishedCall } from '../support/calls.js';
import { startCluster } from '../support/cluster.js';
import { tones } from '../support/speech.js';

const PIN = '73915824';
const FLOW = `
riff: 1
name: secret
start: ask
tools: { verify: { http: { method: POST, url: "{{ env.BACKEND_URL }}/verify" } } }
defaults: { no_input_after: 2m }
states:
  ask:
    collect: { pin: { type: digits, length: 8, sensitive: true, confirm: "{{ slots.pin }}?", ask: Your number. } }
    next: verify
  verify: { do: verify, with: { pin: "{{ slots.pin }}" }, deadline: 60s, next: done, on_failure: done }
  done: { end: completed, say: Bye. }
`;

const filesUnder = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => join(folder, name))
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile());

test('a sensitive PIN reaches its tool, and is in no history, archive, database, log or recording channel', async () => {
  const [telnyx, backend] = await Promise.all([
    startTelnyx(),
    startBackend(({ json }) => [200, { checked: json.pin }]),
  ]);
  const cluster = await startCluster(
    { 'flow.yaml': FLOW, 'riff.yaml': 'backup_transcript: true' },
    { ...telnyx.env, BACKEND_URL: backend.url, RIFF_LOG_LEVEL: 'debug' },
  );
  onTestFinished(() => Promise.all([telnyx.stop(), cluster.stop(), backend.stop()]));
  const [worker, gateway] = await Promise.all([cluster.addWorker(), cluster.addGateway()]);
  await cluster.publish();
  telnyx.sendTo(gateway.url);

  const leg = telnyx.callIn();
  await leg.prompted();
  // A real phone also sounds each key into the caller's audio.
  for (const key of PIN) await leg.speak(tones([852, 1209], 100)).then(() => leg.press(key));
  await leg.prompted();
  leg.press('1');
  const id = inboundCallId(leg.id);
  const { handle, record, eventsOf } = await finishedCall(cluster, id);
  const archived = (name: string) => readFileSync(join(cluster.dataDir, 'calls', id, name));
  await eventually(() =>
    expect(JSON.parse(String(archived('manifest.json'))).backup_transcript.status).toBe('complete'),
  );
  expect(backend.requests.map(({ json }) => json)).toEqual([{ pin: PIN }]);

  const payloads = JSON.stringify(await handle.fetchHistory())
    .match(/(?<="data":")[^"]+/g)
    .map((data) => Buffer.from(data, 'base64'));
  const written = [
    ...payloads,
    ...filesUnder(cluster.dataDir).map((file) => readFileSync(file)),
    worker.printed.all,
    gateway.printed.all,
  ].join('\n');
  expect(written).toContain('••••');
  expect(written.match(/73915824|7 3 9 1|5 8 2 4|"key":"[2-9]","began/)?.[0]).toBeUndefined();

  const wav = archived('audio_replay.wav');
  const loudest = (side: number, fromMs: number, toMs: number) => {
    let peak = 0;
    for (let at = 44 + 32 * Math.round(fromMs) + 2 * side; at < Math.min(wav.length, 44 + 32 * toMs); at += 4)
      peak = Math.max(peak, Math.abs(wav.readInt16LE(at)));
    return peak;
  };
  const [question, readBack] = eventsOf('audio_done').flatMap(({ played }) => played);
  const spanOf = ({ started_at, played_ms }) => [
    started_at - record.start.startedAt,
    started_at - record.start.startedAt + played_ms,
  ];
  expect(readBack).toMatchObject({ text: '••••?', source: 'live' });
  expect(loudest(1, ...spanOf(question))).toBeGreaterThan(1000);
  expect([loudest(0, 0, Number.POSITIVE_INFINITY), loudest(1, ...spanOf(readBack))]).toEqual([0, 0]);
});
