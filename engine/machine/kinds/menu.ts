import { MAX_LIST_ITEMS } from '../../call/limits.js';
import type { Choice, Expectation, Target } from '../../call/listening.js';
import type { MenuView, Question } from '../../call/state.js';
import { isJsonObject, type Json } from '../../json.js';
import { speakingOf } from '../../languages/speaking.js';
import type { ChooseState, Option, Phrasing, RuntimeList } from '../../plan/plan.js';
import { TemplateError } from '../../templates/render.js';
import { readWallTime } from '../../time/written-time.js';
import { builtIn, MORE_LABEL, type Speakable } from '../../wording/speakable.js';
import { speakName } from '../../wording/values.js';
import { type Asked, followUp } from '../asking.js';
import type { Transition } from '../transition.js';

export type MenuQuestion = Extract<Question, { about: 'option' | 'guess' }>;

export interface Item extends Choice {
  value: Json;
}

/** What a Choose offers just now. */
export interface Menu {
  options: Option[];
  items: Item[];
  pages: number;
}

/** `#` cannot start an author's name, so this and the items' names never clash with one. */
export const MORE: Phrasing = { name: MORE_LABEL, key: '#', aliases: [], examples: [] };
/** A longer list of keys is no help to someone who is already lost. */
const MAX_KEYS_LISTED = 10;

/** An item with several dates does not say which is meant. */
function dateOf(item: Json, timezone: string): string | undefined {
  const dates = (isJsonObject(item) ? Object.values(item) : [item])
    .filter((value) => typeof value === 'string' && /^\d{4}-\d\d-\d\d/.test(value))
    .map((value) => readWallTime(String(value), { timezone, monthFirst: true })?.date);
  return new Set(dates).size === 1 ? dates[0] : undefined;
}

export function itemsOf(transition: Transition, list: RuntimeList, view: MenuView): Item[] {
  const { page, among = [], amongPage = 0 } = view;
  const found = transition.evaluate(list.from) ?? [];
  if (!Array.isArray(found))
    throw new TemplateError(`"from: ${list.from}" is not a list. Name the part of the value that is one.`);
  const names = found.slice(0, MAX_LIST_ITEMS).map((_item, index) => `#${index + 1}`);
  const pageOf = (all: string[], number: number) => all.slice(number * list.pageSize, (number + 1) * list.pageSize);
  const onPage = pageOf(names, page);
  const some = among.map(({ name }) => name).filter((name) => names.includes(name));
  const shown = some.length > 0 ? pageOf(some, amongPage) : onPage;
  // Items keep the keys that the caller has heard, unless some come from another page.
  const keyed = some.every((name) => onPage.includes(name)) ? onPage : shown;
  return names.map((name, index) => {
    const item = found[index] ?? null;
    const aliases = [list.label, ...list.itemAliases].map((template) => transition.words(template, { item }).trim());
    const date = dateOf(item, transition.plan.timezone);
    return {
      name,
      aliases: aliases.filter(Boolean),
      examples: [],
      value: item,
      ...(shown.includes(name) && { position: shown.indexOf(name) + 1 }),
      ...(keyed.includes(name) && { key: String(keyed.indexOf(name) + 1) }),
      ...(date && { date }),
    };
  });
}

export function menuOf(transition: Transition, state: ChooseState, view: MenuView): Menu {
  const conditional = state.options.some((option) => option.if !== undefined);
  const options = conditional
    ? state.options.filter((option) => option.if === undefined || transition.guard(option.if))
    : state.options;
  const items = state.list ? itemsOf(transition, state.list, view) : [];
  return { options, items, pages: state.list ? Math.ceil(items.length / state.list.pageSize) : 0 };
}

export const pagesAmong = ({ list }: ChooseState, { among = [], narrowed }: MenuView): number =>
  list && narrowed ? Math.ceil(among.length / list.pageSize) : 1;

export const labelOf = ({ name, aliases }: Phrasing): string =>
  name === MORE.name ? MORE_LABEL : name.startsWith('#') ? (aliases[0] ?? '') : speakName(name);

export const howToChoose = (choice: Phrasing): Speakable =>
  builtIn('howToChoose', { label: labelOf(choice), key: choice.key });

function choicesOf({ plan }: Transition, { options, items, pages }: Menu): Choice[] {
  const more = pages > 1 ? [{ ...MORE, aliases: speakingOf(plan.language).more }] : [];
  if (items.length === 0) return options;
  return [...options, ...items.map(({ value: _value, ...phrasing }) => phrasing), ...more];
}

export function findTarget(transition: Transition, menu: Menu, { kind, name }: Target): Phrasing | undefined {
  const choices = kind === 'option' ? choicesOf(transition, menu) : transition.plan.interrupts;
  return choices.find((choice) => choice.name === name);
}

function listing(transition: Transition, { list }: ChooseState, menu: Menu, pages: number): Speakable[] {
  const shown = menu.items.filter(({ position }) => position !== undefined);
  const lines = shown.flatMap((item) =>
    list?.itemPrompt
      ? transition.speak(list.itemPrompt, { item: item.value, key: Number(item.key) })
      : howToChoose(item),
  );
  return pages > 1 ? [...lines, builtIn('more')] : lines;
}

/** After "which one?", "the first one" is the first of those named. */
function placed(choices: Choice[], { among, narrowed }: MenuView): Choice[] {
  if (!among || narrowed) return choices;
  return choices.map(({ position: _position, ...choice }) => {
    const at = among.findIndex(({ kind, name }) => kind === 'option' && name === choice.name);
    return at < 0 ? choice : { ...choice, position: at + 1 };
  });
}

export function menuQuestion(transition: Transition, state: ChooseState, menu: Menu, question: MenuQuestion): Asked {
  const choices = choicesOf(transition, menu);
  const among = question.about === 'guess' ? [question.guess] : question.among;
  const { thresholds } = state;
  const options = placed(choices, question);
  const expect: Expectation = { kind: 'option', options, thresholds, among: among?.map(({ name }) => name) };
  const named = (among ?? []).flatMap((target) => findTarget(transition, menu, target) ?? []);

  if (question.about === 'guess') {
    const name = question.narrowed ? 'offerItem' : 'didYouMean';
    const prompt = named.map((choice) => builtIn(name, { label: labelOf(choice) }));
    return followUp(question, { kind: 'yes_no', otherwise: expect, question: prompt }, prompt, [builtIn('yesOrNo')]);
  }
  if (among) {
    const prompt = question.narrowed
      ? [builtIn('review'), ...listing(transition, state, menu, pagesAmong(state, question))]
      : [builtIn('whichOne'), ...named.map(howToChoose)];
    return followUp(question, expect, prompt);
  }
  const opening = question.page === 0 ? transition.speak(state.prompt) : [];
  const prompt = [...opening, ...listing(transition, state, menu, menu.pages)];
  const keyed = choices.filter(({ key }) => key !== undefined);
  const keypad = keyed.length > 0 ? [builtIn('useKeypad')] : [];
  const listsKeys = keyed.length > 0 && keyed.length <= MAX_KEYS_LISTED;
  const help = listsKeys ? [...keypad, ...keyed.map(howToChoose)] : [...prompt, ...keypad];
  return { question, expect, prompt, help, reprompts: 'replace' };
}
