import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { appointments } from '../../flows/care-booking/appointments.js';
import { readDirectory } from '../../flows/care-booking/directory.js';
import { rank } from '../../flows/care-booking/ranking.js';
import { onEachDatabase } from '../support/databases.js';

const folder = mkdtempSync(join(tmpdir(), 'riff-directory-'));
afterAll(() => rmSync(folder, { recursive: true }));
function read(content) {
  writeFileSync(join(folder, 'providers.csv'), content);
  return readDirectory(join(folder, 'providers.csv'));
}

const HEADER = 'Name,Phone,Services,Postal codes,Languages,Days,Times\n';
const provider = {
  name: 'Café Care',
  phone: '+12025550101',
  services: ['nursing'],
  postalCodes: ['02139'],
  languages: ['english', 'spanish'],
  days: ['sat', 'sun'],
  times: ['09:00', '14:30'],
};

test.each([
  ['clean', `${HEADER}Café Care,+12025550101,Nursing,02139,"English, Spanish",Sat-Sun,"09:00, 14:30"\n`],
  [
    'with its zero and plus dropped',
    `${HEADER}Café Care,12025550101,NURSING,2139,English/Spanish,Weekends,9am; 2:30 PM`,
  ],
  [
    'with semicolons, a title, empty rows and other columns',
    '\uFEFFOur providers;;\r\n\r\ntimes;NAME;Notes;postal_code;Service;Language;Days;Phone\r\n;;;;;;;\r\n"2:30:00 PM\n9:00:00 AM"; Café Care ;5" step;02139-1234;nursing;English and Spanish;Saturday, Sunday;(202) 555-0101\r\n',
  ],
])('a directory saved %s gives the same provider', async (_how, text) => {
  expect(await read(text)).toEqual({ providers: [provider], problems: [] });
});

test('a bad row is named, and the others are used', async () => {
  const rows = [
    'Good,202-555-0101,Nursing,60601,English,Mon,9:00',
    '',
    'Rounded,1.20256E+10,Nursing,60601,English,Mon,9:00',
    'Vague,202-555-0103,Nursing,60601,English,Often,2:00',
    'Twin,202-555-0101,Nursing,60601,English,Mon,9:00',
    'Unquoted,202-555-0105,Nursing,60601,60602,English,Mon,9:00',
  ];
  const { providers, problems } = await read(HEADER + rows.join('\n'));
  expect(providers.map(({ name }) => name)).toEqual(['Good']);
  expect(problems).toEqual([
    'providers.csv, row 4 (Rounded): "1.20256E+10" in Phone is not a phone number.',
    expect.stringMatching(/row 5 \(Vague\): "Often" in Days .*; "2:00" in Times/),
    expect.stringMatching(/row 6 \(Twin\): .* also that of Good/),
    expect.stringMatching(/row 7 \(Unquoted\): it has more cells than the header/),
  ]);
});

test.each([
  ['', /needs a header row/],
  ['Name,Phone,Services,Days,Times\n', /these columns: Postal codes, Languages\./],
  [`${HEADER.trim()},Phone\n`, /two columns named Phone/],
  [`${HEADER}"Open quote,1\n`, /providers.csv: .*quote/i],
  [Buffer.from(`${HEADER}Café`, 'latin1'), /Save it as "CSV UTF-8"/],
])('a file that cannot be read is refused: %#', async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test('providers are ranked by language, then area, then load', () => {
  const like = (name, changes) => ({ ...provider, name, phone: name, ...changes });
  const providers = [
    like('english', { languages: ['english'] }),
    like('far', { postalCodes: ['60601', '02139'] }),
    like('busy'),
    like('free'),
    like('full', { times: ['09:00'] }),
    like('off', { days: ['mon'] }),
  ];
  const taken = ['busy', 'full'].map((name) => ({ provider: name, time: '09:00' }));
  const need = { service: 'nursing', postal_code: '02139', language: 'Spanish', day: '2026-03-07' };
  const { candidates, passedOver } = rank(providers, need, taken, Date.parse('2026-03-01'), 'UTC');
  expect(candidates.map(({ name }) => name)).toEqual(['free', 'busy', 'far', 'english']);
  expect(passedOver.map(({ reason }) => reason)).toEqual([
    'is fully booked on 2026-03-07',
    'has no appointments left on 2026-03-07',
  ]);
});

onEachDatabase('appointments', (fresh) => {
  test('go to exactly as many bookings as there are times, however often each asks', async () => {
    const book = appointments.connect({ database: await fresh() });
    const times = Array.from({ length: 10 }, (_, hour) => `1${hour}:00`);
    const hold = (n) => book.hold(`call${n}`, 'provider', '2026-03-07', times);
    const held = await Promise.all(Array.from({ length: 100 }, (_, n) => hold(n % 50)));
    expect(held.slice(0, 50)).toEqual(held.slice(50));
    expect(held.slice(0, 50).filter(Boolean).sort()).toEqual(times);
    await book.release(`call${held.indexOf('13:00')}`, 'provider');
    expect(await hold('late')).toBe('13:00');
  });
});
