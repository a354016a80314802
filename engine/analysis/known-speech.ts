import type { Sentence } from '../call/stage.js';
import { type Json, type JsonObject, valueAt } from '../json.js';
import { speakingOf } from '../languages/speaking.js';
import { keypadHelp } from '../machine/kinds/form.js';
import { howToChoose, labelOf, MORE } from '../machine/kinds/menu.js';
import { isAskable } from '../machine/kinds/talk/stages.js';
import type { CollectState, Field, Phrasing, Plan, PlanState, SlotType } from '../plan/plan.js';
import { fieldsOf, isTalking } from '../plan/talk.js';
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

const given = (text: string | boolean | undefined): Speakable[] => (typeof text === 'string' ? [{ text }] : []);

const choiceLines = (choices: Phrasing[]): Speakable[] =>
  choices.flatMap((choice) => [builtIn('didYouMean', { label: labelOf(choice) }), howToChoose(choice)]);

/** A built-in sentence as a template, so that it is rendered for each value that is known ahead. */
const asTemplate = (sentence: Speakable, language: string): Speakable[] => given(inWords(sentence, language));

function formLines({ fields, review }: CollectState, language: string): Speakable[] {
  return fields.flatMap(({ slot, ask, label, confirm, valid, offer, shape }, index) => {
    const value = { value: `{{ slots[${JSON.stringify(slot)}] }}` };
    return [
      ask ?? builtIn('askFor', { label }),
      ...keypadHelp(shape),
      ...fixedReplies(shape, language).flatMap(given),
      ...(review === false ? [] : [builtIn('howToChoose', { label, key: index < 9 ? String(index + 1) : undefined })]),
      ...(confirm === true ? asTemplate(builtIn('readBack', { value }), language) : given(confirm)),
      ...[valid?.otherwise, offer?.ask].flatMap(given),
      ...(review === true ? asTemplate(builtIn('reviewLine', { label, value }), language) : given(review)),
    ];
  });
}

/** A state's templates and built-in sentences. */
function linesOf(state: PlanState, language: string): (Speakable | undefined)[] {
  if (state.kind === 'do') return [state.hold];
  if (state.kind === 'say' || state.kind === 'end') return [isTalking(state) ? state.talk.verbatim : state.say];
  if (state.kind === 'collect') {
    if (!state.talk) return [...state.reprompts, ...formLines(state, language)];
    const question = (field: Field) =>
      isAskable(field, language) ? builtIn('askFor', { label: field.label }) : undefined;
    return [state.talk.verbatim, ...state.reprompts, ...state.fields.map((field) => field.ask ?? question(field))];
  }
  const { prompt, reprompts, list, options } = state;
  if (!list) return [prompt, ...reprompts, ...choiceLines(options)];
  const item = list.itemPrompt ?? inWords(builtIn('howToChoose', { label: '{{ item }}', key: '{{ key }}' }), language);
  return [prompt, ...reprompts, ...given(item), ...choiceLines([...options, MORE])];
}

const listedValues = (shape: SlotType): Json[] | undefined =>
  shape.type === 'enum' ? shape.values.map(({ name }) => name) : shape.type === 'yes_no' ? [true, false] : undefined;

/** The slots that can hold only a few values, all written in the flow. */
function finiteSlots(plan: Plan): Map<string, Json[]> {
  const states = Object.values(plan.states);
  const values = new Map<string, Json[]>();
  for (const [name, { shape, initial, input }] of Object.entries(plan.slots)) {
    const listed = shape && listedValues(shape);
    if (listed || !input) values.set(name, listed ?? (initial === undefined ? [] : [initial]));
  }
  for (const state of states) {
    if (state.kind === 'choose' && state.list) values.delete(state.list.into);
    for (const { slot, shape } of fieldsOf(state)) if (!listedValues(shape)) values.delete(slot);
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
    const value = valueAt(config, path.slice(1)) ?? null;
    return value === null ? undefined : [speakValue(undefined, value, plan.language)];
  };
}

/** What a plan and the flows that it embeds can say. */
export function knownSpeech(root: Plan, config: JsonObject = {}): KnownSpeech {
  const sentences = new Map<string, Sentence>();
  const live = new Map<string, KnownSpeech['live'][number]>();
  for (const plan of [root, ...Object.values(root.flows)].filter(({ needsCaller }) => needsCaller)) {
    const { language, talk, content, interrupts } = plan;
    const known = knownValues(plan, config);
    const add = (words: string, state = '') => {
      for (const text of splitSentences(words, language)) {
        if (text.includes(UNKNOWN)) live.set(state + text, { state, template: text.replaceAll(UNKNOWN, '…') });
        else sentences.set(text, { text });
      }
    };
    for (const text of Object.values(speakingOf(language).fixed)) add(text);
    for (const line of choiceLines(interrupts)) add(inWords(line, language));
    for (const { unavailable } of Object.values(content)) add(unavailable);
    for (const text of [talk?.filler, talk?.holdLine]) add(text ?? '');
    for (const state of Object.values(plan.states)) {
      for (const line of linesOf(state, language).filter((one) => one !== undefined)) {
        if ('name' in line || (line.file === undefined && !isTemplate(line.text)))
          add(inWords(line, language), state.name);
        else if (line.file !== undefined) sentences.set(`file:${line.file}`, line);
        else for (const text of wordingsOf(line.text, known)) add(text, state.name);
      }
    }
  }
  return { sentences: [...sentences.values()], live: [...live.values()] };
}
