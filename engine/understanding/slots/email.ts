import { HESITATIONS } from '../language/english/common-words.js';
import { attempts, type Reading, type Said, type Setting, search } from './reading.js';
import { joinSpelling } from './spelling.js';

const WRITTEN = /[\w.+'-]+@[a-z\d-]+(\.[a-z\d-]+)+/gi;
const ADDRESS = /^[\w+'-]+(\.[\w+'-]+)*@([a-z\d]([a-z\d-]*[a-z\d])?\.)+[a-z]{2,}$/;
const SYMBOLS = new Map(
  Object.entries({
    at: '@',
    dot: '.',
    period: '.',
    point: '.',
    underscore: '_',
    dash: '-',
    hyphen: '-',
    minus: '-',
    plus: '+',
  }),
);
const LEAD_IN =
  /\b((e - |e )?mail|email|address|it|that) (address )?(is|would be)\b|\b(reach|email|contact|write to) me (at|on)\b|\bsend it to\b/g;
const OPENERS = /^(yes|yeah|sure|okay|so|well|use|[,;.])$/;
const ASIDES = /^([,!?]|please|thanks|sign|symbol|lowercase)$/;

export function readEmail(said: Said, setting: Setting): Reading | undefined {
  const written = [...said.text.matchAll(WRITTEN)].at(-1);
  if (written) {
    const [start, end] = [written.index, written.index + written[0].length];
    const span = {
      from: said.tokens.findIndex(({ to }) => to > start),
      to: said.tokens.findLastIndex(({ from }) => from < end) + 1,
    };
    // "Dana dot marr@example.com" is half spoken, and is read word by word below.
    const alone = !SYMBOLS.has(said.words[span.from - 1] ?? '') || said.words[span.from - 1] === 'at';
    const spelledBefore = /^[a-z]$/.test(said.words[span.from - 1] ?? '');
    const value = written[0].toLowerCase();
    if (alone && !spelledBefore && said.words[span.from] !== ';' && ADDRESS.test(value)) return { value, span };
  }

  const { words } =
    attempts(said).findLast((attempt) => attempt.words.some((word) => word === 'at' || word === '@')) ?? said;
  const lead = search(words, LEAD_IN).at(-1)?.span.to;
  if (lead === undefined && !setting.asked) return undefined;
  const from = words.findIndex((word, at) => at >= (lead ?? 0) && !OPENERS.test(word) && !HESITATIONS.has(word));
  if (from < 0) return undefined;
  const sign = words.findIndex((word, at) => at > from && (word === 'at' || word === '@'));
  const stop = words.findIndex(
    (word, at) => at > from && (word === ';' || (sign >= 0 && at > sign + 2 && /^(and|thank|,)$/.test(word))),
  );
  const span = { from, to: stop < 0 ? words.length : stop };
  const spoken = words.slice(span.from, span.to).filter((word) => !ASIDES.test(word) && !HESITATIONS.has(word));
  const pieces = joinSpelling(spoken);
  const value = pieces
    .map(({ text, spelled }) => (spelled ? text : (SYMBOLS.get(text) ?? text)))
    .join('')
    .replace(/\.$/, '');
  if (ADDRESS.test(value)) {
    // Words run together may hide a lead-in that is no part of the address.
    const plainWords = pieces
      .slice(
        0,
        pieces.findIndex(({ text }) => text === 'at' || text === '@'),
      )
      .filter(({ text }) => /^[a-z]{2,}$/.test(text) && !SYMBOLS.has(text));
    return { value, unsure: plainWords.length > 2, span };
  }
  return {
    reason: 'An email address has a name, an at sign, and a domain such as example dot com.',
    span,
    unfinished: value.split('@').length <= 2 && !/@.+\.[a-z]{2,}$/.test(value),
  };
}
