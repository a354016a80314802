import { UsageError } from '../../adapters/user-error.js';
import { type Json, type JsonObject, own } from '../../engine/json.js';
import type { Plan } from '../../engine/plan/plan.js';
import { normalNumber } from '../../engine/tools/phone-number.js';
import { parseStep } from '../../simulator/steps.js';
import type { Callee, World } from '../../simulator/types.js';

export interface SimOptions {
  now?: string;
  from?: string;
  to?: string;
  set?: string[];
  callee?: string[];
  staff?: string[];
  actions: boolean;
  wire?: string;
  all?: boolean;
  faults?: boolean;
  seed?: string;
  calls?: string;
  realTools?: boolean;
  scenario?: string;
  json?: boolean;
}

export function wholeNumber(flag: string, text: string, least: number): number {
  if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text);
  throw new UsageError(`${flag} takes a whole number from ${least} to 999999999, not "${text}".`);
}

export function phoneNumber(flag: string, text: string | undefined, plan: Plan): string | null {
  if (text === undefined) return null;
  const number = normalNumber(text, plan.language);
  if (!number) throw new UsageError(`${flag} takes a phone number, such as +12025550142, not "${text}".`);
  return number;
}

function typedValue(text: string): Json {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

export function startingSlots(settings: string[], plan: Plan): JsonObject {
  const entries = settings.map((setting) => {
    const [, name = '', text = ''] = /^([^=]+)=(.*)$/s.exec(setting) ?? [];
    const spec = own(plan.slots, name);
    if (!spec) {
      const known = Object.keys(plan.slots).join(', ') || 'none';
      throw new UsageError(`--set ${setting}: write SLOT=VALUE. The flow's slots are: ${known}.`);
    }
    // A postal code is text, though it reads as a number.
    const isText = spec.shape !== undefined && !['number', 'money', 'yes_no', 'address'].includes(spec.shape.type);
    return [name, isText ? text : typedValue(text)];
  });
  return Object.fromEntries(entries);
}

function calleeOf(answer: string): Callee {
  if (answer === 'busy' || answer === 'no_answer' || answer === 'failed' || answer === 'machine') return answer;
  return answer.split(';').flatMap((step) => (step.trim() ? parseStep(step) : []));
}

/** The people whom a flow dials or asks. Each answer is used once, in the order given. */
export function scriptedPeople({ callee = [], staff = [] }: SimOptions, plan: Plan): Pick<World, 'callee' | 'staff'> {
  const callees = callee.map((text) => {
    const [, number, answer = ''] = /^(?:([+\d][\d ().-]*)=)?(.*)$/s.exec(text) ?? [];
    return { number: phoneNumber('--callee', number, plan), callee: calleeOf(answer.trim()) };
  });
  const choices = staff.map((choice) => ({ choice }));
  return {
    callee({ to }) {
      const index = callees.findIndex(({ number }) => number === null || number === to);
      return index < 0 ? undefined : callees.splice(index, 1)[0]?.callee;
    },
    staff: () => choices.shift(),
  };
}
