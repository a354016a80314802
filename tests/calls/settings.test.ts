import { expect, test } from 'vitest';
import { openTelephony } from '../../adapters/carriers/telephony.js';
import { readTicket, socketPath } from '../../adapters/carriers/tickets.js';
import { createVault } from '../../adapters/vault.js';
import { CARRIERS } from '../../cli/carriers.js';
import { parseProjectFile } from '../../cli/config.js';

const read = (yaml: string) => parseProjectFile(yaml, 'riff.yaml');
const withCarrier = async (yaml: string) =>
  (await openTelephony(CARRIERS, { ...read(yaml).settings, env: { TELNYX_API_KEY: 'key' } })).sender(null);

test.for(['"+12025550100"', '+12025550100', '+1 (202) 555-0100', '+1-202-555-0100'])(
  'the number %s is read',
  (written) => {
    expect(read(`numbers:\n  ${written}: desk`).settings.numbers).toEqual({ '+12025550100': 'desk' });
  },
);

test.for([
  ['numbers:\n  (202) 555-0100: desk', 'country code'],
  ['numbers:\n  2025550100: desk', 'country code'],
  ['numbers:\n  "+12025550100": desk\n  "+1 202 555 0100": other', 'twice'],
  ['telnyx: { countries: [UK] }', 'two-letter country code'],
  ['gateway: { max_call_length: 5h }', '1s to 4h'],
  ['public: { flows: { desk: [example.com] } }', 'https://'],
])('%j is refused with its fix', ([yaml, fix]) => {
  expect(
    read(yaml)
      .problems.map(({ message }) => message)
      .join(),
  ).toContain(fix);
});

test("with no list of countries, only the caller id's own may be dialled", async () => {
  const account = await withCarrier('telnyx: { from: "+12025550100" }');
  expect(account.checkDestination('(202) 555-0142')).toEqual({ allowed: true, number: '+12025550142' });
  expect(account.checkDestination('+14165550142')).toMatchObject({ reason: expect.stringContaining('is in CA') });
  expect((await withCarrier('')).checkDestination('+12025550142').allowed).toBe(false);
});

test('a ticket hides its numbers, expires, and opens only with its own key', () => {
  const vault = createVault();
  const begin = { flow: 'desk', from: '+12025550142', to: null };
  const path = socketPath(vault, { call: 'c1', transport: 'telnyx', begin }, 0);
  expect(Buffer.from(path.split('.').at(-1), 'base64url').toString()).not.toContain('5550142');
  expect(readTicket(vault, `wss://example.com/riff${path}`, 4 * 3_600_000)).toMatchObject({ call: 'c1', begin });
  expect(readTicket(vault, path, 6 * 3_600_000)).toBeUndefined();
  expect(readTicket(createVault(), path, 0)).toBeUndefined();
});
