import type { CallState } from './call-state.js';
import type { Json } from './json.js';
import { isOpen, localTime } from './local-time.js';
import type { Plan, SlotType } from './plan.js';
import { speakAge, speakValue } from './spoken.js';
import type { RenderOptions, Scope } from './templates/render.js';

function eachSource(
  plan: Plan,
  state: CallState,
  word: (fresh: { text: string; ageMs: number } | undefined, unavailable: string) => Json,
) {
  return Object.fromEntries(
    Object.entries(plan.content).map(([name, { maxAgeMs, unavailable }]) => {
      const held = Object.hasOwn(state.content, name) ? state.content[name] : undefined;
      const aged = held && { text: held.text, ageMs: state.now - held.fetchedAt };
      return [name, word(aged && aged.ageMs <= maxAgeMs ? aged : undefined, unavailable)];
    }),
  );
}

/** What conditions and templates see. `extra` adds names such as `item`, or replaces one. */
export function scopeOf(plan: Plan, state: CallState, extra: Scope = {}): Scope {
  return {
    slots: state.slots,
    config: state.config,
    get results() {
      return withDefaults(plan, state.results, null);
    },
    get errors() {
      return withDefaults(plan, state.errors, null);
    },
    get visits() {
      return withDefaults(plan, state.visits, 0);
    },
    get content() {
      return eachSource(plan, state, (fresh, unavailable) => fresh?.text ?? unavailable);
    },
    get content_age() {
      return eachSource(plan, state, (fresh) => (fresh ? speakAge(fresh.ageMs) : null));
    },
    get call() {
      const { id, from, to, direction, answeredBy } = state.call;
      const { iso, date } = localTime(state.now, plan.timezone);
      const open = plan.hours ? isOpen(plan.hours, plan.timezone, state.now) : true;
      return { id, from, to, direction, now: iso, today: date, open, answered_by: answeredBy };
    },
    ...extra,
  };
}

/** A state not yet reached has no result (`none`) and 0 visits. */
function withDefaults<T>(plan: Plan, values: Record<string, T>, empty: null | 0): Record<string, T | null | 0> {
  const named = Object.values(plan.states).filter((state) => empty === 0 || state.kind === 'do');
  return { ...Object.fromEntries(named.map(({ name }) => [name, empty])), ...values };
}

function shapeAt(plan: Plan, path: string[] | undefined): SlotType | undefined {
  const [root, name = ''] = path?.length === 2 ? path : [];
  if (root === 'call') return name === 'from' || name === 'to' ? { type: 'phone' } : undefined;
  return root === 'slots' ? plan.slots[name]?.shape : undefined;
}

/** Prints each value as a person would say it. */
export const asSpeech = (plan: Plan): RenderOptions => ({
  language: plan.language,
  print: (value, path) => speakValue(shapeAt(plan, path), value, plan.language),
});
