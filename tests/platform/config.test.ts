import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { temporalSettings } from '../../adapters/temporal/settings.js';
import { defaultSettings, loadConfig, parseProjectFile } from '../../cli/config.js';
import { formatProblem } from '../../engine/compile/problem.js';
import { scratchFolder } from '../support/folders.js';

const problemsOf = (text) => parseProjectFile(text, 'riff.yaml').problems.map(formatProblem);

function configFrom(text, env = {}) {
  const folder = scratchFolder({ 'riff.yaml': text });
  return loadConfig({ dataDir: join(folder, 'data'), file: join(folder, 'riff.yaml'), env });
}

describe('riff.yaml', () => {
  test.each(['', '# nothing yet\n', 'numbers:\n  # "+12025550100": desk\nconfig:\nspeech:\n  voice:\n'])(
    'gives the defaults for %j',
    (text) => expect(parseProjectFile(text, 'riff.yaml')).toEqual({ settings: defaultSettings(), problems: [] }),
  );

  test('keeps unquoted numbers, postal codes and country codes as they were written', () => {
    const config = configFrom(`
numbers:
  +12025550100: desk
  +1 (202) 555-0101: shop
telnyx: { from: +12025550100, countries: [no, US], connection_id: 1684641123236054244 }
config: { zip: 02139, office: +12025550102, limit: 3, note: null }
`);
    expect(config.numbers).toEqual({ '+12025550100': 'desk', '+12025550101': 'shop' });
    expect(config.telnyx).toEqual({
      from: '+12025550100',
      countries: ['NO', 'US'],
      connection_id: '1684641123236054244',
    });
    expect(config.config).toEqual({ zip: '02139', office: '+12025550102', limit: 3, note: null });
  });

  test('reads a file saved on Windows like any other', () => {
    expect(configFrom('\uFEFFrecording: false\r\nconfig:\r\n  name: Café\r\n')).toMatchObject({
      recording: false,
      config: { name: 'Café' },
    });
  });

  test('reports every problem at once, each with its line and a fix', () => {
    expect(
      problemsOf('numbrs: {}\nspeech:\n  voise: offline\n  recogniser: gemni\ngateway:\n  max_calls: many\n').sort(),
    ).toEqual([
      'riff.yaml:1: error: Unknown key "numbrs" at the top level. Did you mean "numbers"? (unknown-key)',
      'riff.yaml:3: error: Unknown key "voise" in speech. Did you mean "voice"? (unknown-key)',
      'riff.yaml:4: error: speech.recogniser: Did you mean "gemini"? (invalid-value)',
      'riff.yaml:6: error: gateway.max_calls: It should be a number. (invalid-value)',
    ]);
  });

  test.each([
    ['config:\n  hint: Press # when done.', /:2: .*comment/],
    ['config:\n  hello: {{ name }}', /:2: .*quotes/],
    ['config: { bye: Thanks, goodbye. }', /:1: .*comma/],
    ['recording: no', /:1: .*true or false/],
    ['recording:\n  exept: [desk]', /:2: .*Did you mean "except"/],
    ['recording: true\nrecording: false', /:2: .*already written on line 1/],
    ['numbers:\n  555-0100: desk', /:2: .*country code/],
    ['config:\n\tname: x', /:2: .*spaces/],
    ['- a list', /:1: .*should be a map/],
    ['riff: 2', /:1: .*version 1/],
    [`config: ${'['.repeat(10_000)}`, /nested more than/],
  ])('names the line of the mistake in %.40j', (text, expected) => {
    expect(problemsOf(text).join('\n')).toMatch(expected);
    expect(() => configFrom(text)).toThrow(expected);
  });
});

describe('the environment', () => {
  test('gives payload keys from the newest', () => {
    const keys = ['n'.repeat(32), 'o'.repeat(44)];
    expect(configFrom('', { RIFF_PAYLOAD_KEY: keys.join(', ') }).payloadKeys).toEqual(keys);
  });

  test.each([
    [{ RIFF_PAYLOAD_KEY: 'hunter2' }, 'at least 32 characters'],
    [{ RIFF_PUBLIC_URL: 'calls.example.com' }, 'RIFF_PUBLIC_URL must be a whole web address'],
    [{ RIFF_LOG_LEVEL: 'loud' }, 'Use one of'],
  ])('refuses %j', (env, message) => expect(() => configFrom('', env)).toThrow(message));

  test('turns TLS on with an API key, unless told otherwise', () => {
    const cloud = { TEMPORAL_ADDRESS: 'localhost:7233', TEMPORAL_NAMESPACE: 'line', TEMPORAL_API_KEY: 'key' };
    expect(temporalSettings(cloud)).toMatchObject({ namespace: 'line', apiKey: 'key', tls: true });
    expect(temporalSettings({ ...cloud, TEMPORAL_TLS: 'false' }).tls).toBe(false);
    expect(temporalSettings({ TEMPORAL_ADDRESS: 'localhost:7233' })).toMatchObject({
      namespace: 'default',
      tls: false,
    });
    expect(temporalSettings({})).toBeUndefined();
  });

  test.each(['true', 'TRUE', 'yes', '1'])('TEMPORAL_TLS=%s turns TLS on', (value) => {
    expect(temporalSettings({ TEMPORAL_ADDRESS: 'localhost:7233', TEMPORAL_TLS: value }).tls).toBeTruthy();
  });

  test('an empty Temporal variable is not set, and a header has dashes for all its underscores', () => {
    const empty = { TEMPORAL_NAMESPACE: '', TEMPORAL_API_KEY: '', TEMPORAL_TLS: '', TEMPORAL_TLS_CLIENT_KEY_PATH: '' };
    const env = { ...empty, TEMPORAL_ADDRESS: 'localhost:7233', TEMPORAL_GRPC_META_X_TEAM_NAME: 'phones' };
    expect(temporalSettings(env)).toEqual({
      address: 'localhost:7233',
      namespace: 'default',
      tls: false,
      metadata: { 'x-team-name': 'phones' },
    });
  });

  test("reads Temporal's certificates from files and from variables", () => {
    const { tls } = temporalSettings({
      TEMPORAL_ADDRESS: 'localhost:7233',
      TEMPORAL_TLS_SERVER_NAME: 'temporal.internal',
      TEMPORAL_TLS_CLIENT_CERT_PATH: join(scratchFolder({ 'cert.pem': 'certificate' }), 'cert.pem'),
      TEMPORAL_TLS_CLIENT_KEY_DATA: 'key',
      TEMPORAL_TLS_SERVER_CA_CERT_DATA: 'authority',
    });
    const pems = [tls.clientCertPair.crt, tls.clientCertPair.key, tls.serverRootCACertificate];
    expect(pems.map((pem) => Buffer.from(pem).toString())).toEqual(['certificate', 'key', 'authority']);
    expect(tls.serverNameOverride).toBe('temporal.internal');
  });

  test.each([
    [{ TEMPORAL_ADDRESS: 'http://localhost:7233' }, 'HOST:PORT'],
    [{ TEMPORAL_TLS_CLIENT_CERT_DATA: 'pem' }, 'set both'],
    [{ TEMPORAL_TLS_SERVER_CA_CERT_PATH: 'no-such.pem' }, 'TEMPORAL_TLS_SERVER_CA_CERT_PATH cannot be read'],
  ])('names the Temporal variable that is wrong in %j', (env, message) => {
    expect(() => temporalSettings({ TEMPORAL_ADDRESS: 'localhost:7233', ...env })).toThrow(message);
  });
});
