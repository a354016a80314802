import type { JsonObject } from '../../engine/json.js';
import type { Plan, PlanState, Route } from '../../engine/plan/plan.js';
import { planOf } from '../../engine/step.js';
import type { Evidence } from '../archive/types.js';
import { clockOf, groupBy, ofType, stagesOf } from './timeline.js';

interface Exit {
  /** Such as `option:news`, `next`, `on_failure` or `interrupt:goodbye`. */
  trigger: string;
  key: string | null;
  condition: string | null;
  /** Null for an interrupt that repeats. */
  to: string | null;
}

const labelled = (trigger: string, routes: Route[] = []): Exit[] =>
  routes.map((route) => ({ trigger, key: null, condition: route.if ?? null, to: route.to }));

function ownExits(state: PlanState): Exit[] {
  switch (state.kind) {
    case 'say':
      return labelled('next', state.next);
    case 'do':
      return [...labelled('next', state.next), ...labelled('on_failure', state.onFailure)];
    case 'collect':
      return [...labelled('next', state.next), ...labelled('on_give_up', state.onGiveUp)];
    case 'choose':
      return [
        ...state.options.map(({ name, key, to, if: condition }) => ({
          trigger: `option:${name}`,
          key: key ?? null,
          condition: condition ?? null,
          to,
        })),
        ...labelled('item', state.list?.next),
        ...labelled('on_empty', state.list?.onEmpty),
        ...labelled('on_give_up', state.onGiveUp),
      ];
    case 'end':
      return [];
  }
}

/** Every way that the flow lets a call leave a state. */
export function exitsOf(plan: Plan, state: PlanState): Exit[] {
  const interrupts = plan.interrupts
    .filter(({ name }) => state.kind !== 'end' && state.interrupts.includes(name))
    .map(({ name, key, to }) => ({ trigger: `interrupt:${name}`, key: key ?? null, condition: null, to: to ?? null }));
  return [...ownExits(state), ...interrupts];
}

/** `recorded`: an event says so. `derived`: worked out from events or the plan. */
export type Fact<T> =
  { basis: 'recorded' | 'derived'; value: T } | { basis: 'unavailable'; value: null; reason: string };

export type VisitView = ReturnType<typeof visitsOf>[number];

const recorded = <T>(value: T): Fact<T> => ({ basis: 'recorded', value });
const derived = <T>(value: T): Fact<T> => ({ basis: 'derived', value });
const unavailable = (reason: string): Fact<never> => ({ basis: 'unavailable', value: null, reason });

/** The slots on entering each visit, at the end of the events, and at the cursor. */
function slotsThrough(evidence: Evidence, cursorMs: number) {
  const ms = clockOf(evidence);
  const atEntry: JsonObject[] = [];
  let slots = ofType(evidence.events, 'line_attached')[0]?.slots ?? {};
  let atCursor = slots;
  for (const event of evidence.events) {
    if (event.type === 'transition_committed') atEntry.push(slots);
    if (event.type === 'slot_write') slots = { ...slots, [event.slot]: event.new };
    if (ms(event.at) <= cursorMs) atCursor = slots;
  }
  return { atEntry, atEnd: slots, atCursor };
}

export function visitsOf(evidence: Evidence, cursorMs = Number.POSITIVE_INFINITY) {
  const { events, record } = evidence;
  const plan = planOf(record.start);
  const ms = clockOf(evidence);
  const entries = ofType(events, 'transition_committed');
  const [ending] = ofType(events, 'call_ended');
  const { atEntry, atEnd, atCursor } = slotsThrough(evidence, cursorMs);
  const eventsIn = groupBy(events, (event) => event.visit_id);
  const stagesIn = groupBy(stagesOf(events), ({ stage }) => stage.visit_id);

  return entries.map((entry, index) => {
    const next = entries[index + 1];
    const left = next ?? ending;
    const state = plan.states[entry.to];
    const stages = (stagesIn.get(entry.visit_id) ?? []).filter(
      ({ stage }) => stage.sentences.length > 0 || stage.talker,
    );
    const reports = stages.flatMap((stage) => stage.reports);
    const heard = (eventsIn.get(entry.visit_id) ?? []).flatMap((event) =>
      event.type === 'transcription' ? [event.text] : event.type === 'key_pressed' ? [`[${event.key}]`] : [],
    );
    const exit = next
      ? { trigger: next.cause, to: next.to }
      : ending && { trigger: `ended:${ending.outcome}`, to: null };
    const stillHere = 'The call has not left this visit.';
    return {
      visit_id: entry.visit_id,
      state: entry.to,
      kind: entry.kind,
      entered_ms: ms(entry.at),
      /** Null in the visit that a live call is in. */
      left_ms: left ? ms(left.at) : null,
      entered_by: recorded(entry.cause),
      /** `to` is null when the call ended here. */
      exit: exit ? recorded(exit) : unavailable(stillHere),
      legal_exits: state ? derived(exitsOf(plan, state)) : unavailable('The plan has no such state.'),
      values: {
        entry: derived(atEntry[index] ?? {}),
        /** At the cursor, which is the end of the call unless one is given. */
        now: derived(atCursor),
        exit: left ? derived(atEntry[index + 1] ?? atEnd) : unavailable(stillHere),
      },
      heard: recorded(heard),
      played:
        stages.length > 0 && reports.length === 0
          ? unavailable('The line has not reported what it played.')
          : recorded(reports.flatMap(({ played }) => played.map(({ text }) => text))),
    };
  });
}
