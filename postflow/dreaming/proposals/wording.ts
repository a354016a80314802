import { isJsonObject } from '../../../engine/json.js';
import type { ChooseState, CollectState, Prompt } from '../../../engine/plan/plan.js';
import { isOpen } from '../goals.js';
import { guidancePlace, placeOf } from '../places.js';
import type { FlowSource } from '../source.js';
import { requestForOne, type Spending } from '../spending.js';
import type { Proposal } from '../types.js';
import { type CallerAttempt, callersIn, LEAST_CALLERS } from './attempts.js';

/** A question is worth rewording when this share of its callers stumble on it. */
const TROUBLED_SHARE = 0.15;
const TASKS = {
  ask: 'Callers stumble on this question of a phone line. Reword it so that it is plainer, and no longer than it must be.',
  'tell the Talker':
    'A model words the questions of a phone line from these instructions, and callers stumble on them. Reword the instructions so that it asks plainly, for one thing at a time.',
};
const LIMITS = 'Keep every fact, number and key in it, and promise nothing new.';

const numbersIn = (text: string): string => (text.match(/\d+/g) ?? []).sort().join();

function questionsOf(source: FlowSource, state: ChooseState | CollectState) {
  const { name } = state;
  if (state.kind === 'choose')
    return [{ question: `option:${name}`, prompt: state.prompt, place: placeOf(source, state, 'choose') }];
  const guidance: Prompt | undefined = state.talk && { text: state.talk.guidance.trim() };
  return guidance
    ? [{ question: `open:${name}`, prompt: guidance, place: guidancePlace(source, state) }]
    : state.fields.map(({ slot, ask }) => ({
        question: `slot:${slot}`,
        prompt: ask,
        place: placeOf(source, state, 'collect', slot, 'ask'),
      }));
}

/** In open conversation all words are understood, so what shows is a visit that led nowhere. */
const isStumble = ({ attempt: { meaning }, goal }: CallerAttempt): boolean =>
  !meaning || meaning.kind === 'no_match' || meaning.kind === 'invalid' || goal.cutOff === true;

/** The writer sees only the flow's own words, never a caller's. */
export async function proposeWording(
  source: FlowSource,
  state: ChooseState | CollectState,
  tries: CallerAttempt[],
  writer: string,
  spending: Spending,
): Promise<Proposal[]> {
  const proposals: Proposal[] = [];
  for (const { question, prompt, place } of questionsOf(source, state)) {
    const own = tries.filter(({ goal }) => goal.question === question);
    const stumbled = callersIn(own.filter(isStumble));
    const troubled = stumbled >= Math.max(LEAST_CALLERS, TROUBLED_SHARE * callersIn(own));
    if (!troubled || !place || !prompt?.text || prompt.file || /\{[{%]/.test(prompt.text)) continue;
    const task = isOpen({ question }) ? 'tell the Talker' : 'ask';
    const asked = { role: 'director', model: writer, system: `${TASKS[task]}\n${LIMITS}` } as const;
    const request = requestForOne('question', 'string', JSON.stringify({ question: prompt.text }));
    const { value } = await spending.askOnce({ ...asked, ...request }, 0);
    const text = isJsonObject(value) && typeof value.question === 'string' ? value.question.trim() : '';
    // Braces would make a model's words a template, and a changed number would send callers to the wrong key.
    if (!text || text === prompt.text || /[{}]/.test(text) || numbersIn(text) !== numbersIn(prompt.text)) continue;
    const reason = `${stumbled} of ${callersIn(own)} callers were silent, were not understood or ran out of turns. ${writer} wrote the new words.`;
    proposals.push({
      kind: 'prompt',
      title: `${state.name}: ${task} "${text}"`,
      reason,
      edits: [{ ...place, op: 'set', value: text }],
      shadow: false,
    });
  }
  return proposals;
}
