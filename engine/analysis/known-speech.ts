import type { Sentence } from '../call/stage.js';
import { isJsonObject, type Json, type JsonObject } from '../json.js';
import { speakingOf } from '../languages/speaking.js';
import { keypadHelp } from '../machine/kinds/form.js';
import { howToChoose, labelOf, MORE } from '../machine/kinds/menu.js';
import { isAskable } from '../machine/kinds/talk/stages.js';
import type { CollectState, Field, Phrasing, Plan, PlanState, Prompt } from '../plan/plan.js';
import { isTalking } from '../plan/talk.js';
import { type KnownValues, UNKNOWN, wordingsOf } from '../templates/inspect.js';
import { isTemplate } from '../templates/render.js';
import { fixedReplies } from '../understanding/fixed-replies.js';
import { inWords, splitSentences } from '../wording/sentences.js';
import { builtIn, type Speakable } from '../wording/speakable.js';
import { speakValue } from '../wording/values.js';
import { edgesOf } from './edges.js';

export interface KnownSpeech {
  /** Everything that pre-flow can render, with no repeats. Content sources render their own. */
  sentences: Sentence[];
  /** Sentences that hold a call's own values, each shown as "…". */
  live: { state: string; template: string }[];
}

const spokenText = (text: string | boolean | undefined): Prompt[] => (typeof text === 'string' ? [{ text }] : []);

const choiceLines = (choices: Phrasing[]): Speakable[] =>
  choices.flatMap((choice) => [builtIn('didYouMean', { label: labelOf(choice) }), howToChoose(choice)]);

function formLines({ fields, review }: CollectState, language: string): (Speakable | string)[] {
  return fields.flatMap(({ slot, ask, label, confirm, valid, offer, shape }, index) => {
    const value = { value: `{{ slots[${JSON.stringify(slot)}] }}` };
    const reviewed =
      review === false ? [] : [builtIn('howToChoose', { label, key: index < 9 ? String(index + 1) : undefined })];
    return [
      ask ?? builtIn('askFor', { label }),
      ...keypadHelp(shape),
      ...fixedReplies(shape, language),
      ...reviewed,
      ...[
        confirm === true ? inWords(builtIn('readBack', { value }), language) : confirm,
        valid?.otherwise,
        offer?.ask,
      ].flatMap(spokenText),
      ...spokenText(review === true ? inWords(builtIn('reviewLine', { label, value }), language) : review),
    ];
  });
}

/** A state's templates, its built-in sentences, and (as plain strings) the matcher's replies. */
function linesOf(state: PlanState, language: string): (Speakable | string)[] {
  if (isTalking(state)) {
    const question = (field: Field) =>
      field.ask ?? (isAskable(field, language) ? builtIn('askFor', { label: field.label }) : undefined);
    const asked = state.kind === 'collect' ? [...state.reprompts, ...state.fields.map(question)] : [];
    return [state.talk.verbatim, ...asked].filter((line) => line !== undefined);
  }
  switch (state.kind) {
    case 'say':
    case 'end':
      return state.say ? [state.say] : [];
    case 'do':
      return state.hold ? [state.hold] : [];
    case 'collect':
      return [...state.reprompts, ...formLines(state, language)];
    case 'choose': {
      const items = state.list
        ? [
            {
              text:
                state.list.itemPrompt ??
                inWords(builtIn('howToChoose', { label: '{{ item }}', key: '{{ key }}' }), language),
            },
          ]
        : [];
      return [
        state.prompt,
        ...state.reprompts,
        ...items,
        ...choiceLines(state.list ? [...state.options, MORE] : state.options),
      ];
    }
  }
}

/** The slots that can hold only a few values, all written in the flow. */
function finiteSlots(plan: Plan): Map<string, Json[]> {
  const states = Object.values(plan.states);
  const values = new Map<string, Json[]>();
  for (const [name, { shape, initial, input }] of Object.entries(plan.slots)) {
    if (shape?.type === 'enum')
      values.set(
        name,
        shape.values.map((value) => value.name),
      );
    else if (shape?.type === 'yes_no') values.set(name, [true, false]);
    else if (!input) values.set(name, initial === undefined ? [] : [initial]);
  }
  for (const state of states) {
    if (state.kind === 'choose' && state.list) values.delete(state.list.into);
    const open =
      state.kind === 'collect'
        ? state.fields.filter(({ shape }) => shape.type !== 'enum' && shape.type !== 'yes_no')
        : [];
    for (const { slot } of open) values.delete(slot);
    for (const [slot, value] of edgesOf(state).flatMap((route) => Object.entries(route.set ?? {}))) {
      if (isTemplate(JSON.stringify(value))) values.delete(slot);
      else values.get(slot)?.push(value);
    }
  }
  return new Map([...values].filter(([, known]) => known.length > 0));
}

function knownValues(plan: Plan, config: JsonObject): KnownValues {
  const finite = finiteSlots(plan);
  return (path, root) => {
    // Content is whole sentences, which its source has rendered.
    if (root === 'content') return [' '];
    const [, name = '', ...deeper] = path ?? [];
    if (root === 'slots' && deeper.length === 0) {
      return finite.get(name)?.map((value) => speakValue(plan.slots[name]?.shape, value, plan.language));
    }
    if (root !== 'config' || !path) return undefined;
    const value = path
      .slice(1)
      .reduce<Json>((parent, key) => (isJsonObject(parent) ? (parent[key] ?? null) : null), config);
    return value === null ? undefined : [speakValue(undefined, value, plan.language)];
  };
}

/** What a plan and the flows that it embeds can say. */
export function knownSpeech(root: Plan, config: JsonObject = {}): KnownSpeech {
  const sentences = new Map<string, Sentence>();
  const live = new Map<string, KnownSpeech['live'][number]>();
  const add = (line: Speakable | string, language: string, state = '') => {
    for (const sentence of splitSentences(typeof line === 'string' ? line : inWords(line, language), language)) {
      if (sentence.includes(UNKNOWN))
        live.set(state + sentence, { state, template: sentence.replaceAll(UNKNOWN, '…') });
      else sentences.set(sentence, { text: sentence });
    }
  };
  for (const plan of [root, ...Object.values(root.flows)].filter(({ needsCaller }) => needsCaller)) {
    const { language, talk } = plan;
    const known = knownValues(plan, config);
    const unavailable = Object.values(plan.content).map((source) => source.unavailable);
    const fixed = Object.values(speakingOf(language).fixed);
    for (const line of [
      ...fixed,
      ...choiceLines(plan.interrupts),
      ...unavailable,
      talk?.filler ?? '',
      talk?.holdLine ?? '',
    ])
      add(line, language);
    for (const state of Object.values(plan.states)) {
      for (const line of linesOf(state, language)) {
        if (typeof line === 'string' || 'name' in line) add(line, language, state.name);
        else if (line.file !== undefined) sentences.set(`file:${line.file}`, line);
        else
          for (const text of isTemplate(line.text) ? wordingsOf(line.text, known) : [line.text])
            add(text, language, state.name);
      }
    }
  }
  return { sentences: [...sentences.values()], live: [...live.values()] };
}
