import type { Verdict } from '../../../adapters/models/types.js';
import type { VerdictRequest } from '../../../engine/call/models.js';
import { isJsonObject } from '../../../engine/json.js';
import type { ChooseState, CollectState } from '../../../engine/plan/plan.js';
import { type FlowSource, placeOf } from '../source.js';
import type { Proposal } from '../types.js';
import { callersIn, LEAST_CALLERS, type Sighting } from './sightings.js';

export interface Writer {
  model: string;
  ask(request: VerdictRequest): Promise<Verdict>;
}

/** A question is worth rewording when this share of its callers stumble on it. */
const TROUBLED_SHARE = 0.15;
const INSTRUCTIONS = [
  'Callers stumble on this question of a phone line. Reword it so that it is plainer, and no longer than it must be.',
  'Keep every fact, number and key in it, and promise nothing new.',
].join('\n');

const numbersIn = (text: string): string => (text.match(/\d+/g) ?? []).sort().join();

/** The writer sees only the flow's own words, never a caller's. */
export async function proposeWording(
  source: FlowSource,
  state: ChooseState | CollectState,
  sightings: Sighting[],
  writer: Writer,
): Promise<Proposal[]> {
  const questions =
    state.kind === 'choose'
      ? [{ question: `option:${state.name}`, prompt: state.prompt, keys: ['choose'] }]
      : state.fields.map(({ slot, ask }) => ({
          question: `slot:${slot}`,
          prompt: ask,
          keys: ['collect', slot, 'ask'],
        }));
  const proposals: Proposal[] = [];
  for (const { question, prompt, keys } of questions) {
    const own = sightings.filter(({ goal }) => goal.question === question);
    const stumbled = callersIn(
      own.filter(({ attempt: { meaning } }) => !meaning || meaning.kind === 'no_match' || meaning.kind === 'invalid'),
    );
    const troubled = stumbled >= Math.max(LEAST_CALLERS, TROUBLED_SHARE * callersIn(own));
    const place = troubled && prompt && !prompt.file && !/\{[{%]/.test(prompt.text) && placeOf(source, state, ...keys);
    if (!place) continue;
    const { value } = await writer.ask({
      role: 'director',
      model: writer.model,
      system: INSTRUCTIONS,
      messages: [{ role: 'user', text: JSON.stringify({ question: prompt.text }) }],
      schema: {
        type: 'object',
        properties: { question: { type: 'string' } },
        required: ['question'],
        additionalProperties: false,
      },
    });
    const text = isJsonObject(value) && typeof value.question === 'string' ? value.question.trim() : '';
    // Braces would make a model's words a template, and a changed number would send callers to the wrong key.
    if (!text || text === prompt.text || /[{}]/.test(text) || numbersIn(text) !== numbersIn(prompt.text)) continue;
    const reason = `${stumbled} of ${callersIn(own)} callers were silent or not understood. ${writer.model} wrote the new words.`;
    proposals.push({
      kind: 'prompt',
      title: `${state.name}: ask "${text}"`,
      reason,
      edits: [{ ...place, op: 'set', value: text }],
      shadow: false,
    });
  }
  return proposals;
}
