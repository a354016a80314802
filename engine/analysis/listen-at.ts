import type { Listen } from '../call/listening.js';
import { ENGINE_VERSION } from '../call/state.js';
import { formQuestion } from '../machine/kinds/form.js';
import { menuQuestion } from '../machine/kinds/menu.js';
import { newVisit, Transition } from '../machine/transition.js';
import type { Plan } from '../plan/plan.js';
import { initialState } from '../step.js';

const fixedWords = (template: string): string => template.replace(/\{\{.*?\}\}|\{%.*?%\}/gs, ' ');

/**
 * What a state listens for outside any call: every option whatever its condition, or the first slot.
 * Undefined for a state that asks nothing.
 */
export function listenAt(plan: Plan, name: string): Listen | undefined {
  const call = { id: '', from: null, to: null, direction: 'inbound', transport: 'none' } as const;
  const state = initialState({ engine: ENGINE_VERSION, plan, call, startedAt: 0, config: {}, content: {}, slots: {} });
  const transition = new Transition(plan, { ...state, slots: {}, visit: newVisit(`${name}#1`, name, 0) });
  const { here } = transition;
  // Prompts may need values that only a call has, and play no part in listening.
  if (here?.kind === 'choose') {
    const menu = { options: here.options, items: [], pages: 0 };
    const { expect } = menuQuestion(transition, { ...here, prompt: { text: '' } }, menu, { about: 'option', page: 0 });
    return transition.listenFor(expect);
  }
  if (here?.kind !== 'collect' || !here.fields[0]) return undefined;
  const fields = here.fields.map((field) => ({ ...field, ask: field.ask && { text: fixedWords(field.ask.text) } }));
  const { expect } = formQuestion(transition, { ...here, fields }, { about: 'slot', slot: here.fields[0].slot });
  return transition.listenFor(expect);
}
