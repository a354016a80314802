import type { PlanState } from '../../../engine/plan/plan.js';
import type { CallDetail, PreparedFlow, VisitView } from '../../api/types.js';
import { words } from '../ui/format.js';

export interface Moment {
  visit: VisitView | undefined;
  /** The states entered up to here. */
  path: string[];
  /** The question in force: this state's, else the menu that led here, else the flow's first. */
  asking: PlanState | undefined;
  /** The option that led here from that menu. */
  chosen: string | undefined;
  /** For each state whose words vary, the content or the words that it last had. */
  showing: Map<string, string>;
}

function variedWords({ plan, rows }: CallDetail, row: number, content: PreparedFlow['content']): Moment['showing'] {
  const lastSpoken = new Map<string, string>();
  for (const { reached_visit_id, played } of rows.slice(0, row + 1)) {
    const state = plan.states[reached_visit_id.replace(/#\d+$/, '')];
    const varies = state && 'say' in state && state.say?.text.includes('{');
    if (varies && played.length > 0) lastSpoken.set(state.name, played.map(({ text }) => text).join(' '));
  }
  return new Map(
    [...lastSpoken].map(([state, spoken]) => {
      const source = content.find(({ text }) => text && spoken.includes(text));
      return [state, source ? `now: ${words(source.name)}` : spoken];
    }),
  );
}

/** What both views show at a row of the trace. */
export function momentAt(call: CallDetail, row: number, content: PreparedFlow['content']): Moment {
  const { plan, rows, visits } = call;
  const sofar = visits.slice(0, visits.findIndex(({ visit_id }) => visit_id === rows[row]?.reached_visit_id) + 1);
  const visit = sofar.at(-1);
  const asked = visit?.kind === 'collect' ? visit : sofar.findLast(({ kind }) => kind === 'choose');
  const firstMenu = Object.values(plan.states).find(({ kind }) => kind === 'choose');
  return {
    visit,
    path: sofar.map(({ state }) => state),
    asking: asked ? plan.states[asked.state] : firstMenu,
    chosen: asked === visit ? undefined : /^(?:option|interrupt):(.+)/.exec(asked?.exit.value?.trigger ?? '')?.[1],
    showing: variedWords(call, row, content),
  };
}
