import { basename, resolve } from 'node:path';
import { normalNumber, readSpreadsheet, type ToolContext } from 'riff-voice';

export interface Provider {
  name: string;
  /** E.164. It also identifies the provider. */
  phone: string;
  services: string[];
  /** The first is where the provider is based. */
  postalCodes: string[];
  languages: string[];
  days: string[];
  /** HH:MM. Each is one appointment on each of `days`. */
  times: string[];
}

const COLUMNS = ['Name', 'Phone', 'Services', 'Postal codes', 'Languages', 'Days', 'Times'] as const;
type Column = (typeof COLUMNS)[number];

/** The values of `service` in flow.yaml. */
const SERVICES = ['nursing', 'physical therapy', 'personal care'];
const DAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'];
const DAY_GROUPS: Record<string, string> = {
  weekdays: 'mon-fri',
  weekends: 'sat-sun',
  daily: 'mon-sun',
  'every day': 'mon-sun',
};

export const inPlainWords = (text: string): string =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_]+/g, ' ')
    .trim();

/** A spreadsheet takes a lone code for a number, and drops its leading zero. */
function readPostalCodes(text: string): string[] | undefined {
  const codes = text.split(' ').map((code) => /^'?(\d{4,5})(?:-\d{4}|\.0)?$/.exec(code)?.[1]?.padStart(5, '0'));
  return codes.every((code) => code !== undefined) ? codes : undefined;
}

function readDays(text: string): string[] | undefined {
  const ends = (DAY_GROUPS[text] ?? text).split(/ ?(?:[-–—]| to ) ?/).map((word) => word.replace(/\.$/, ''));
  const [first = -1, last = first, ...rest] = ends.map((word) =>
    DAYS.findIndex((day) => word.length >= 2 && day.startsWith(word)),
  );
  if (first < 0 || last < 0 || rest.length > 0) return undefined;
  return [...DAYS, ...DAYS].slice(first, last + (last < first ? 8 : 1)).map((day) => day.slice(0, 3));
}

function readTime(text: string): string[] | undefined {
  const [, written, minutes, half] = /^(\d\d?)(?:[:.]([0-5]\d)(?::00)?)? ?(?:([ap])\.?m\.?)?$/.exec(text) ?? [];
  const hour = Number(written);
  // With no AM or PM, "2:00" is far more likely a slip than a visit in the night.
  const fits = half
    ? hour >= 1 && hour <= 12
    : minutes !== undefined && hour <= 23 && (hour >= 7 || written?.length === 2);
  if (!fits) return undefined;
  return [`${String(half ? (hour % 12) + (half === 'p' ? 12 : 0) : hour).padStart(2, '0')}:${minutes ?? '00'}`];
}

/** The provider, or what is wrong with the row. */
function readProvider(cells: Record<Column, string>): Provider | string {
  const faults: string[] = [];
  function list(column: Column, wanted: string, read: (item: string) => string[] | undefined): string[] {
    const items = cells[column]
      .split(/[,;/|&\r\n]| and /i)
      .map((item) => item.trim())
      .filter(Boolean);
    if (items.length === 0) faults.push(`${column} is empty`);
    const values = items.map((item) => {
      const value = read(inPlainWords(item));
      if (!value) faults.push(`"${item}" in ${column} is not ${wanted}`);
      return value ?? [];
    });
    return [...new Set(values.flat())];
  }
  const phone = normalNumber(cells.Phone.replace(/^'/, ''));
  if (!cells.Name) faults.push('Name is empty');
  if (!phone) faults.push(`"${cells.Phone}" in Phone is not a phone number`);
  const lists = {
    services: list('Services', `one of ${SERVICES.join(', ')}`, (item) =>
      SERVICES.includes(item) ? [item] : undefined,
    ),
    postalCodes: list('Postal codes', 'a five-digit code', readPostalCodes),
    languages: list('Languages', 'a language', (item) =>
      /^\p{L}/u.test(item) ? [item.replace(/\.$/, '')] : undefined,
    ),
    days: list('Days', 'a day, or days such as Mon-Fri', readDays),
    times: list('Times', 'a time such as 2:00 PM or 14:00', readTime).sort(),
  };
  return phone && faults.length === 0 ? { name: cells.Name.replace(/\s+/g, ' '), phone, ...lists } : faults.join('; ');
}

/** A bad row is named and left out, so that one slip does not stop every booking. */
export async function readDirectory(path: string): Promise<{ providers: Provider[]; problems: string[] }> {
  const providers = new Map<string, Provider>();
  const problems: string[] = [];
  for (const { row, cells, problem } of await readSpreadsheet(path, COLUMNS)) {
    const read = problem ?? readProvider(cells);
    const twin = typeof read === 'string' ? undefined : providers.get(read.phone);
    if (typeof read !== 'string' && !twin) providers.set(read.phone, read);
    else {
      const fault = twin ? `its phone number is also that of ${twin.name}` : read;
      problems.push(`${basename(path)}, row ${row}${cells.Name && ` (${cells.Name})`}: ${fault}.`);
    }
  }
  return { providers: [...providers.values()], problems };
}

/** `config.care_directory` names a file that the office keeps, whose edits then count at once. */
export const directoryOf = ({ config, folder }: ToolContext) =>
  readDirectory(
    typeof config.care_directory === 'string' ? resolve(config.care_directory) : resolve(folder, 'providers.csv'),
  );
