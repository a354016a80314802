import { formatTable } from '../../cli/output.js';
import { understand } from '../../engine/understanding/understand.js';
import { leaveOneOut } from '../support/leave-one-out.js';
import { MENUS, OFF_MENU } from '../support/menus.js';

const ROUNDS = 5;
const TOPICS = Object.values(MENUS).flatMap((menu) => Object.entries(menu));

/** A pronounceable word for each number, so that options differ in more than a digit. */
const coined = (n) =>
  [...n.toString(8)].map((digit) => ['ba', 'ke', 'di', 'fo', 'gu', 'la', 'me', 'ri'][digit]).join('');

function listenWith(count) {
  const options = Array.from({ length: count }, (_, n) => {
    const [name, examples] = TOPICS[n % TOPICS.length];
    const mark = n < TOPICS.length ? '' : ` ${coined(n)}`;
    return { name: name + mark, aliases: [], examples: examples.map((example) => example + mark) };
  });
  return { language: 'en-US', timezone: 'UTC', interrupts: [], expect: { kind: 'option' as const, options } };
}

function timed(listen, texts) {
  const times = Array.from({ length: ROUNDS }, () =>
    texts.map((text) => {
      const start = performance.now();
      understand(listen, { kind: 'speech', text }, 0);
      return performance.now() - start;
    }),
  ).flat();
  const first = times[0];
  times.sort((a, b) => a - b);
  return { first, median: times[times.length >> 1], p99: times[Math.floor(times.length * 0.99)] };
}

export async function benchUnderstanding() {
  // None is an example word for word, so each climbs the whole ladder.
  const texts = [
    ...TOPICS.slice(0, 10).flatMap(([, examples]) => examples.slice(0, 4).map((text) => `well so ${text} then`)),
    ...OFF_MENU,
    'hotle',
    'vizor',
  ];
  timed(listenWith(10), texts);
  const sizes = [10, 50, 100, 500].map((count) => ({ count, ...timed(listenWith(count), texts) }));
  const odd = Object.entries({
    empty: '',
    '1 MB': 'hotel '.repeat(175_000),
    emoji: '🚀'.repeat(40),
    'not English': 'ホテルを予約したいのですが',
  });
  const listen = listenWith(10);
  const percent = (shares) => Object.values(shares).map((share) => (100 * share).toFixed(1));
  const tables = [
    [
      ['options', 'median ms', 'p99 ms', 'against 10 options', 'first use, with indexing, ms'],
      ...sizes.map(({ count, median, p99, first }) => [
        String(count),
        median.toFixed(3),
        p99.toFixed(2),
        `${(median / sizes[0].median).toFixed(1)}x`,
        first.toFixed(0),
      ]),
    ],
    [['transcript', 'median ms'], ...odd.map(([name, text]) => [name, timed(listen, [text, text]).median.toFixed(3)])],
    [
      ['leave-one-out, %', 'found', 'wrong', 'asked', 'off-menu taken', 'off-menu asked'],
      ...Object.entries(MENUS).map(([name, menu]) => [name, ...percent(leaveOneOut(menu, OFF_MENU))]),
    ],
  ];
  console.log(tables.map(formatTable).join('\n\n'));
}
