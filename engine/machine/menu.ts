import type { Question } from '../call-state.js';
import type { Json } from '../json.js';
import { MAX_LIST_ITEMS } from '../limits.js';
import type { Expectation, Target } from '../listening.js';
import { didYouMean, howToChoose, PHRASES } from '../phrases.js';
import type { ChooseState, Option, Phrasing, RuntimeList } from '../plan.js';
import { speakName } from '../spoken.js';
import { TemplateError } from '../templates/render.js';
import type { Asked } from './asking.js';
import { sentencesOf, type Turn } from './turn.js';

export type MenuQuestion = Extract<Question, { about: 'option' | 'guess' }>;

export interface Item extends Phrasing {
  position?: number;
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

function itemsOf(turn: Turn, list: RuntimeList, page: number): Item[] {
  const found = turn.evaluate(list.from) ?? [];
  if (!Array.isArray(found)) throw new TemplateError(`"from: ${list.from}" is not a list`);
  return found.slice(0, MAX_LIST_ITEMS).map((item, index) => {
    const position = index - page * list.pageSize + 1;
    const aliases = [list.label, ...list.itemAliases].map((template) => turn.words(template, { item }).trim());
    const onPage = position >= 1 && position <= list.pageSize && { position, key: String(position) };
    return { name: `#${index + 1}`, aliases: aliases.filter(Boolean), examples: [], value: item, ...onPage };
  });
}

export function menuOf(turn: Turn, state: ChooseState, page: number): Menu {
  const conditional = state.options.some((option) => option.if !== undefined);
  const options = conditional
    ? state.options.filter((option) => option.if === undefined || turn.guard(option.if))
    : state.options;
  const items = state.list ? itemsOf(turn, state.list, page) : [];
  return { options, items, pages: state.list ? Math.ceil(items.length / state.list.pageSize) : 0 };
}

export const labelOf = ({ name, aliases }: Phrasing): string =>
  name.startsWith('#') ? (aliases[0] ?? '') : speakName(name);

function choicesOf({ options, items, pages }: Menu): Extract<Expectation, { kind: 'option' }>['options'] {
  if (items.length === 0) return options;
  return [...options, ...items.map(({ value: _value, ...phrasing }) => phrasing), ...(pages > 1 ? [MORE] : [])];
}

export function findTarget(turn: Turn, menu: Menu, { kind, name }: Target): Phrasing | undefined {
  return (kind === 'option' ? choicesOf(menu) : turn.plan.interrupts).find((choice) => choice.name === name);
}

function listing(turn: Turn, { list }: ChooseState, menu: Menu): string[] {
  const lines = menu.items
    .filter(({ position }) => position !== undefined)
    .map((item) =>
      list?.itemPrompt
        ? turn.words(list.itemPrompt, { item: item.value, key: item.position })
        : howToChoose(labelOf(item), item.key),
    );
  return menu.pages > 1 ? [...lines, PHRASES.more] : lines;
}

export function menuQuestion(turn: Turn, state: ChooseState, menu: Menu, question: MenuQuestion): Asked {
  const choices = choicesOf(menu);
  const expect: Expectation = {
    kind: 'option',
    options: choices,
    ...(state.thresholds && { thresholds: state.thresholds }),
  };
  const named = (targets: Target[]) => targets.flatMap((target) => findTarget(turn, menu, target) ?? []);
  const directions = (phrasings: Phrasing[]) => phrasings.map((choice) => howToChoose(labelOf(choice), choice.key));

  if (question.about === 'guess') {
    const prompt = sentencesOf(...named([question.guess]).map((choice) => didYouMean(labelOf(choice))));
    const help = [...prompt, ...sentencesOf(PHRASES.yesOrNo)];
    return { question, expect: { kind: 'yes_no', otherwise: expect }, prompt, help, reprompts: 'none' };
  }
  if (question.among) {
    const prompt = sentencesOf(PHRASES.whichOne, ...directions(named(question.among)));
    return { question, expect, prompt, help: prompt, reprompts: 'none' };
  }
  const prompt = [
    ...(question.page === 0 ? turn.speak(state.prompt) : []),
    ...sentencesOf(...listing(turn, state, menu)),
  ];
  const keyed = choices.filter(({ key }) => key !== undefined);
  const keypad = keyed.length > 0 ? sentencesOf(PHRASES.useKeypad) : [];
  const listsKeys = keyed.length > 0 && keyed.length <= MAX_KEYS_LISTED;
  const help = listsKeys ? [...keypad, ...sentencesOf(...directions(keyed))] : [...prompt, ...keypad];
  return { question, expect, prompt, help, reprompts: 'replace' };
}
