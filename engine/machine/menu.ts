import { MAX_LIST_ITEMS } from '../call/limits.js';
import type { Choice, Expectation, Target } from '../call/listening.js';
import type { MenuView, Question } from '../call/state.js';
import { isJsonObject, type Json } from '../json.js';
import { didYouMean, howToChoose, offerOf, PHRASES } from '../languages/english/speaking/sentences.js';
import { speakName } from '../languages/english/speaking/values.js';
import type { ChooseState, Option, Phrasing, RuntimeList } from '../plan/plan.js';
import { TemplateError } from '../templates/render.js';
import { readWallTime } from '../time/written-time.js';
import type { Asked } from './asking.js';
import { sentencesOf, type Transition } from './transition.js';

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
export const MORE: Phrasing = {
  name: '#more',
  key: '#',
  aliases: ['more', 'next', 'hear more', 'next page'],
  examples: [],
};
/** A longer list of keys is no help to someone who is already lost. */
export const MAX_KEYS_LISTED = 10;

/** An item with several dates does not say which is meant. */
function dateOf(item: Json, timezone: string): string | undefined {
  const dates = (isJsonObject(item) ? Object.values(item) : [item])
    .filter((value) => typeof value === 'string' && /^\d{4}-\d\d-\d\d/.test(value))
    .map((value) => readWallTime(String(value), { timezone, monthFirst: true })?.date);
  return new Set(dates).size === 1 ? dates[0] : undefined;
}

export function itemsOf(
  transition: Transition,
  list: RuntimeList,
  { page, among = [], amongPage = 0 }: MenuView,
): Item[] {
  const found = transition.evaluate(list.from) ?? [];
  if (!Array.isArray(found)) throw new TemplateError(`"from: ${list.from}" is not a list`);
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
  name.startsWith('#') ? (aliases[0] ?? '') : speakName(name);

function choicesOf({ options, items, pages }: Menu): Choice[] {
  if (items.length === 0) return options;
  return [...options, ...items.map(({ value: _value, ...phrasing }) => phrasing), ...(pages > 1 ? [MORE] : [])];
}

export function findTarget(transition: Transition, menu: Menu, { kind, name }: Target): Phrasing | undefined {
  return (kind === 'option' ? choicesOf(menu) : transition.plan.interrupts).find((choice) => choice.name === name);
}

function listing(transition: Transition, { list }: ChooseState, menu: Menu, pages: number): string[] {
  const lines = menu.items
    .filter(({ position }) => position !== undefined)
    .map((item) =>
      list?.itemPrompt
        ? transition.words(list.itemPrompt, { item: item.value, key: Number(item.key) })
        : howToChoose(labelOf(item), item.key),
    );
  return pages > 1 ? [...lines, PHRASES.more] : lines;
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
  const choices = choicesOf(menu);
  const among = question.about === 'guess' ? [question.guess] : question.among;
  const expect: Expectation = {
    kind: 'option',
    options: placed(choices, question),
    ...(state.thresholds && { thresholds: state.thresholds }),
    ...(among && { among: among.map(({ name }) => name) }),
  };
  const named = (among ?? []).flatMap((target) => findTarget(transition, menu, target) ?? []);
  const directions = (phrasings: Phrasing[]) => phrasings.map((choice) => howToChoose(labelOf(choice), choice.key));

  if (question.about === 'guess') {
    const words = named.map((choice) => (question.narrowed ? offerOf : didYouMean)(labelOf(choice))).join(' ');
    const prompt = sentencesOf(words);
    const help = [...prompt, ...sentencesOf(PHRASES.yesOrNo)];
    return {
      question,
      expect: { kind: 'yes_no', otherwise: expect, question: words },
      prompt,
      help,
      reprompts: 'none',
    };
  }
  if (among) {
    const prompt = question.narrowed
      ? sentencesOf(PHRASES.review, ...listing(transition, state, menu, pagesAmong(state, question)))
      : sentencesOf(PHRASES.whichOne, ...directions(named));
    return { question, expect, prompt, help: prompt, reprompts: 'none' };
  }
  const prompt = [
    ...(question.page === 0 ? transition.speak(state.prompt) : []),
    ...sentencesOf(...listing(transition, state, menu, menu.pages)),
  ];
  const keyed = choices.filter(({ key }) => key !== undefined);
  const keypad = keyed.length > 0 ? sentencesOf(PHRASES.useKeypad) : [];
  const listsKeys = keyed.length > 0 && keyed.length <= MAX_KEYS_LISTED;
  const help = listsKeys ? [...keypad, ...sentencesOf(...directions(keyed))] : [...prompt, ...keypad];
  return { question, expect, prompt, help, reprompts: 'replace' };
}
