import type { Listen, Meaning, Sense, Target, Understand } from '../listening.js';
import type { Phrasing } from '../plan.js';
import { withNumerals } from './number-words.js';
import { isWord, tokenise } from './tokens.js';

const flat = (text: string): string =>
  ` ${withNumerals(tokenise(text))
    .map(({ word }) => word)
    .filter(isWord)
    .join(' ')} `;

function pick(kind: Target['kind'], list: Phrasing[], key: string | undefined, said: string): Sense | undefined {
  const found = list.find((one) =>
    key
      ? one.key === key
      : said === ` ${one.key} ` || [one.name, ...one.aliases, ...one.examples].some((p) => said.includes(flat(p))),
  );
  return found && { kind, name: found.name };
}

function sense({ expect, interrupts }: Listen, key: string | undefined, text: string): Sense {
  const said = flat(text);
  const interrupt = pick('interrupt', interrupts, key, said);
  if (expect.kind === 'option') return pick('option', expect.options, key, said) ?? interrupt ?? { kind: 'no_match' };
  const yes = key === '1' || / (yes|yeah|correct) /.test(said);
  const answered = yes || key === '2' || / (no|nope) /.test(said);
  if (expect.kind === 'yes_no') return answered ? { kind: 'answer', yes } : (interrupt ?? { kind: 'no_match' });
  if (expect.kind === 'open') return interrupt ?? (text ? { kind: 'words' } : { kind: 'no_match' });
  if (expect.kind === 'nothing') return interrupt ?? { kind: 'no_match' };
  const { slot, shape } = expect.asked;
  if (shape.type === 'yes_no' && answered) return { kind: 'values', values: { [slot]: yes } };
  if (shape.type !== 'digits')
    return text ? { kind: 'values', values: { [slot]: text } } : (interrupt ?? { kind: 'no_match' });
  const entry = (expect.entry ?? '') + (key ?? said).replace(/\D/g, '');
  const ended = key === '#' || (!key && !text) || entry.length >= shape.maxLength;
  if (!ended) return entry ? { kind: 'partial', entry } : (interrupt ?? { kind: 'no_match' });
  const fits = entry.length >= shape.minLength && entry.length <= shape.maxLength;
  return fits ? { kind: 'values', values: { [slot]: entry } } : { kind: 'no_match' };
}

export const understand: Understand = (listen, heard): Meaning => ({
  ...sense(listen, heard.kind === 'key' ? heard.key : undefined, heard.kind === 'speech' ? heard.text : ''),
  why: { rung: heard.kind === 'key' ? 'key' : 'phrase' },
});
