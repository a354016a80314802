import { listenAt } from '../../../engine/analysis/listen-at.js';
import { isFiller } from '../../../engine/languages/english/understanding/words.js';
import type { ChooseState } from '../../../engine/plan/plan.js';
import { wordsOf } from '../../../engine/understanding/said.js';
import { groupBy } from '../../debugger/timeline.js';
import { placeOf } from '../places.js';
import type { FlowSource } from '../source.js';
import type { Edit, Proposal } from '../types.js';
import { type CallerAttempt, callersIn, heardToday, LEAST_CALLERS } from './attempts.js';

const MAX_ALIAS_WORDS = 3;
const MAX_EXAMPLE_WORDS = 12;
const MAX_PHRASES = 5;
/** Of the callers who used a phrase and then chose something, this share must have chosen the same thing. */
const AGREEMENT = 0.8;
/** A new option is more work for its author than an alias, so it takes more demand. */
const LEAST_CALLERS_FOR_OPTION = 5;
const MAX_NEW_OPTIONS = 2;

interface Said extends CallerAttempt {
  phrases: Set<string>;
  missed: boolean;
}

/** The short runs of words in an utterance that begin and end with a telling one, and the whole of it. */
function phrasesIn(text: string): Set<string> {
  const words = wordsOf(text);
  const runs = words.flatMap((_word, from) =>
    Array.from({ length: MAX_ALIAS_WORDS }, (_unused, extra) => words.slice(from, from + extra + 1)),
  );
  const telling = (word = '') => !isFiller(word) && !/^(not|cannot|when|where|who|why|much|many)$/.test(word);
  const aliases = runs.filter((run) => telling(run[0]) && telling(run.at(-1)));
  const example = words.length > MAX_ALIAS_WORDS && words.length <= MAX_EXAMPLE_WORDS ? [words] : [];
  return new Set([...aliases, ...example].map((run) => run.join(' ')).filter((phrase) => /^\D{3,}$/.test(phrase)));
}

const isAlias = (phrase: string): boolean => phrase.split(' ').length <= MAX_ALIAS_WORDS;

/** The few phrases that cover the most callers. Among equals, the longest alias is the safest. */
function commonest(
  said: Said[],
  least: number,
  fits: (phrase: string) => boolean,
): { phrase: string; callers: number }[] {
  const found: { phrase: string; callers: number }[] = [];
  let left = said;
  while (found.length < MAX_PHRASES) {
    const uses = groupBy(
      left.flatMap(({ caller, phrases }) => [...phrases].map((phrase) => ({ caller, phrase }))),
      ({ phrase }) => phrase,
    );
    const best = [...uses]
      .map(([phrase, users]) => ({ phrase, callers: callersIn(users) }))
      .filter(({ callers }) => callers >= least)
      .sort(
        (a, b) =>
          b.callers - a.callers ||
          Number(isAlias(b.phrase)) - Number(isAlias(a.phrase)) ||
          b.phrase.length - a.phrase.length,
      )
      .find(({ phrase }) => fits(phrase));
    if (!best) break;
    found.push(best);
    left = left.filter(({ phrases }) => !phrases.has(best.phrase));
  }
  return found;
}

const quoted = (found: { phrase: string }[]): string => found.map(({ phrase }) => `"${phrase}"`).join(', ');

function newOption(
  source: FlowSource,
  state: ChooseState,
  { phrase, callers }: { phrase: string; callers: number },
): Proposal[] {
  const name = phrase.replaceAll(' ', '_');
  const option = placeOf(source, state, 'options', name);
  if (!option || state.options.some((one) => one.name === name)) return [];
  const to = `shadow_${name}`;
  const edits: Edit[] = [
    { ...option, op: 'set', value: { to } },
    { file: option.file, path: ['states', to], op: 'set', value: { end: to } },
  ];
  const reason = `${callers} callers said it and found no option. The branch is a placeholder, and they are assumed to be served by it.`;
  return [{ kind: 'option', title: `${state.name}: add an option for "${phrase}"`, reason, edits, shadow: true }];
}

/** Aliases and examples from callers who said something and then picked an option, and options from those who left. */
export function proposePhrases(source: FlowSource, state: ChooseState, tries: CallerAttempt[]): Proposal[] {
  const listen = listenAt(source.plan, state.name);
  if (!listen) return [];
  const said = heardToday(tries, listen).map(({ text, meaning, ...one }): Said => {
    const wrong = meaning.kind === 'option' && one.goal.refused.includes(`option:${meaning.name}`);
    return {
      ...one,
      phrases: phrasesIn(text),
      missed: wrong || meaning.kind === 'no_match' || meaning.kind === 'unsure',
    };
  });
  const users = (phrase: string) => said.filter(({ phrases }) => phrases.has(phrase));
  const meansOnly = (phrase: string, wanted: string | undefined, among: Said[]) =>
    callersIn(users(phrase).filter(({ goal }) => goal.wanted === wanted)) >= AGREEMENT * callersIn(among);

  const additions = state.options.flatMap(({ name }): Proposal[] => {
    const wanted = `option:${name}`;
    const misses = said.filter(({ missed, goal }) => missed && goal.wanted === wanted);
    const decided = (phrase: string) => users(phrase).filter(({ goal }) => goal.wanted);
    const found = commonest(misses, LEAST_CALLERS, (phrase) => meansOnly(phrase, wanted, decided(phrase)));
    const edits = (['aliases', 'examples'] as const).flatMap((key): Edit[] => {
      const values = found.map(({ phrase }) => phrase).filter((phrase) => isAlias(phrase) === (key === 'aliases'));
      const place = values.length > 0 && placeOf(source, state, 'options', name, key);
      return place ? [{ ...place, op: 'append', values }] : [];
    });
    const callers = callersIn(misses.filter(({ phrases }) => found.some(({ phrase }) => phrases.has(phrase))));
    const kind = found.some(({ phrase }) => isAlias(phrase)) ? 'alias' : 'example';
    const reason = `${callers} callers said this, were not matched at once, and ended up at ${name}.`;
    return edits.length > 0
      ? [{ kind, title: `${state.name}: let ${quoted(found)} mean ${name}`, reason, edits, shadow: false }]
      : [];
  });

  const lost = said.filter(({ missed, goal }) => missed && goal.wanted === undefined);
  const wished = commonest(
    lost,
    LEAST_CALLERS_FOR_OPTION,
    (phrase) => isAlias(phrase) && meansOnly(phrase, undefined, users(phrase)),
  );
  return [...additions, ...wished.slice(0, MAX_NEW_OPTIONS).flatMap((wish) => newOption(source, state, wish))];
}
