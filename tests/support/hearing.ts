import { listenAt } from '../../engine/analysis/listen-at.js';
import { understand } from '../../engine/understanding/understand.js';
import { writeAddress } from '../../engine/values/address.js';
import { planFrom } from './plans.js';

/** A Wednesday, the 4th in Los Angeles, and already Thursday the 5th in London. */
export const NOW = Date.parse('2026-03-05T02:00:00Z');

/** What the state `ask` listens for, given its YAML and any top-level keys. */
export function listenTo(state: string, top = '') {
  const indented = state.trim().replaceAll('\n', '\n    ');
  return listenAt(
    planFrom(`riff: 1\nname: test\nstart: ask\n${top}\nstates:\n  ask:\n    ${indented}\n  done: { end: completed }\n`),
    'ask',
  );
}

export const listenToSlots = (slots: Record<string, object>, top = '') =>
  listenTo(
    `collect: ${JSON.stringify(Object.fromEntries(Object.entries(slots).map(([name, field]) => [name, { ask: 'Well?', ...field }])))}\nnext: done`,
    top,
  );

export const listenToMenu = (options: Record<string, object>, top = '') =>
  listenTo(
    `choose: Well?\noptions: ${JSON.stringify(Object.fromEntries(Object.entries(options).map(([name, option]) => [name, { to: 'done', ...option }])))}`,
    top,
  );

/** Gives each step in turn, carrying an unfinished entry as the engine does. `press:12#`, `pause`, or words. */
export function hear(listen, ...steps) {
  const heard = steps.flatMap((step) => {
    if (typeof step !== 'string') return { kind: 'speech', ...step };
    if (step.startsWith('press:')) return [...step.slice(6)].map((key) => ({ kind: 'key', key }));
    return step === 'pause' ? { kind: 'pause' } : { kind: 'speech', text: step };
  });
  let meaning;
  let held = listen.expect.held;
  for (const one of heard) {
    const entry = meaning?.kind === 'partial' ? { entry: meaning.entry } : {};
    held = meaning?.held ?? held;
    meaning = understand({ ...listen, expect: { ...listen.expect, ...entry, held } }, one, NOW);
  }
  return meaning;
}

const shown = (value) => (value?.street ? writeAddress(value) : String(value));

/** A meaning in a few characters: `news`, `?news|stop`, `!goodbye`, `2026-03-05`, `?19:00`, `invalid: ...`, `no_match`. */
export function gist(meaning) {
  const nameOf = ({ kind, name }) => (kind === 'interrupt' ? `!${name}` : name);
  if (meaning.kind === 'option' || meaning.kind === 'interrupt') return nameOf(meaning);
  if (meaning.kind === 'unsure') return `?${meaning.candidates.map(nameOf).join('|')}`;
  if (meaning.kind === 'values')
    return `${meaning.unsure ? '?' : ''}${Object.values(meaning.values).map(shown).join('|')}`;
  if (meaning.kind === 'answer') return meaning.yes ? 'yes' : 'no';
  if (meaning.ask) return `ask: ${meaning.ask}`;
  if (meaning.kind === 'clarify') return `clarify: ${meaning.reply}`;
  return meaning.kind === 'invalid' ? `invalid: ${meaning.reason}` : meaning.kind;
}
