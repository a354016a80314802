import type { JobResult } from '../../engine/call/job.js';
import type { Target } from '../../engine/call/listening.js';
import type { VerdictRequest } from '../../engine/call/models.js';
import type { CallState } from '../../engine/call/state.js';
import type { TraceEvent } from '../../engine/call/trace.js';
import { canonicalJson, type Json } from '../../engine/json.js';
import type { Plan } from '../../engine/plan/plan.js';
import { isTalking } from '../../engine/plan/talk.js';
import { maskValues } from '../../engine/sealed.js';
import { failed } from '../../engine/tools/attempts.js';
import { sampleAnswers, waysToPick } from '../../simulator/answers.js';
import { simulate } from '../../simulator/simulate.js';
import type { Step } from '../../simulator/steps.js';
import type { CallerView, Timed, World } from '../../simulator/types.js';
import { directionsAt } from '../../simulator/walk/director.js';
import { ofType, stateOf } from '../debugger/timeline.js';
import { isCallerEvent, pickOf } from '../quality/measure.js';
import {
  type Attempt,
  COST,
  type Goal,
  isByRule,
  isOpen,
  labelOf,
  questionIn,
  turnsPerValue,
  verdictsIn,
} from './goals.js';
import type { RecordedCall } from './recorded-calls.js';
import { sum } from './statistics.js';

/** A caller who is led in a circle hangs up in the end. */
const SPARE_TURNS = 12;

export interface Simulated {
  /** In turns. See `COST`. */
  effort: number;
  events: TraceEvent[];
}

const NOTHING_NEW: Timed<JobResult> = { status: 'ok', value: { slots: {} } };

/** What follows a conversation that was cut off is its failure path, which nobody called for. */
const wishesIn = ({ goals }: RecordedCall): Goal[] =>
  goals.slice(0, goals.findIndex(({ cutOff }) => cutOff) + 1 || undefined);

const say = (text: string): Step => ({ kind: 'say', text });

/**
 * A simulated caller made from a recorded one: the same words, keys and thinking time at the same questions, and
 * the same wishes. They do not listen to wording, and they hang up where the recording ends.
 */
class SimulatedCaller {
  /** The goal that each visit served. */
  readonly parts = new Map<string, Goal>();
  private readonly left: Map<Goal, Attempt[]>;
  private current: { goal: Goal; visit: string } | undefined;
  private turnsLeft: number;
  private improvisedTurns = 0;
  /** What the Director makes of their last words. */
  verdict = NOTHING_NEW;

  constructor(
    private readonly call: RecordedCall,
    private readonly plan: Plan,
    private readonly served: Set<Goal>,
  ) {
    this.left = new Map(call.goals.map((goal) => [goal, [...goal.attempts]]));
    this.turnsLeft = 2 * sum(call.goals.map(({ attempts }) => attempts.length)) + SPARE_TURNS;
  }

  act({ state }: CallerView): Step | undefined {
    if (this.turnsLeft-- <= 0) return undefined;
    const { visit, stage } = state;
    const { expect } = stage.listen;
    const goal = this.goalAt(questionIn(state), visit.id);
    if (!goal) return this.improvise(state);
    if (goal.question.startsWith('option:')) this.parts.set(visit.id, goal);
    if (visit.question?.about === 'guess') return say(this.wants(goal, visit.question.guess) ? 'yes' : 'no');

    const attempts = this.left.get(goal) ?? [];
    while (attempts[0] && !attempts[0].action && attempts[0].meaning?.kind === 'partial') attempts.shift();
    const attempt = attempts.shift();
    this.verdict = attempt?.verdict ?? NOTHING_NEW;
    if (!attempt && goal.cutOff) return this.converse(state, turnsPerValue(goal));
    if (attempt?.action) return { ...attempt.action, thinkMs: attempt.thinkMs };
    if (attempt) return sampleAnswers(stage.listen)[0];
    const option = expect.kind === 'option' && expect.options.find(({ name }) => `option:${name}` === goal.wanted);
    return option ? waysToPick(option)[0] : undefined;
  }

  /** A caller whose wish the recording never shows takes only an option that their flow lacked. */
  wants(goal: Goal, target: Target): boolean {
    const menu = this.call.record.start.plan.states[goal.state];
    const isNew =
      target.kind === 'option' &&
      menu?.kind === 'choose' &&
      !target.name.startsWith('#') &&
      !menu.options.some(({ name }) => name === target.name);
    return goal.wanted === undefined ? isNew : goal.wanted === labelOf(target);
  }

  private goalAt(question: string, visit: string): Goal | undefined {
    const { current } = this;
    const unfinished = (goal: Goal) => (this.left.get(goal)?.length ?? 0) > 0 && !this.served.has(goal);
    if (current?.goal.question === question && current.visit === visit) return current.goal;
    // A menu's goal stays open after a wrong route. Any other is over once the flow has moved on from it.
    const pauses = current && isOpen(current.goal) && current.visit === visit;
    if (current && !pauses && !current.goal.question.startsWith('option:')) this.left.set(current.goal, []);
    const goal = this.call.goals.find((one) => one.question === question && unfinished(one));
    // A read-back only pauses a conversation.
    if (!pauses) this.current = goal && { goal, visit };
    return goal;
  }

  /** A question that the recorded caller was never asked. */
  private improvise(state: CallState): Step | undefined {
    const { listen } = state.stage;
    const { expect } = listen;
    const isNew = !Object.hasOwn(this.call.record.start.plan.states, state.visit.state);
    const open = wishesIn(this.call).filter((goal) => (this.left.get(goal)?.length ?? 0) > 0 && !this.served.has(goal));
    if (expect.kind === 'yes_no') return sampleAnswers(listen)[0];
    if (!isNew && open.length === 0) return undefined;
    if (expect.kind === 'open') return this.converse(state, 1);
    if (expect.kind !== 'option') return sampleAnswers(listen)[0];
    const option =
      expect.options.find(({ name }) => open.some(({ wanted }) => wanted === `option:${name}`)) ??
      (isNew ? expect.options[0] : undefined);
    return option && waysToPick(option)[0];
  }

  /** Past the recording, they give one more value every `pace` turns and then move on. With no pace they get nowhere. */
  private converse(state: CallState, pace: number | undefined): Step {
    const here = this.plan.states[state.visit.state];
    this.verdict = NOTHING_NEW;
    if (pace && ++this.improvisedTurns % pace === 0 && isTalking(here) && here.kind === 'collect') {
      const directions = directionsAt(this.plan, state, here);
      const { slot } = here.fields.find((field) => state.slots[field.slot] === null) ?? {};
      const slots = slot ? { [slot]: directions[0]?.verdict.slots[slot] ?? null } : {};
      const advance = slot ? null : (directions.find(({ kind }) => kind === 'exit')?.name ?? null);
      this.verdict = { status: 'ok', value: { slots, advance } };
    }
    return say('this is a simulated answer');
  }
}

/** Tools and models answer as they did in the recording. The Director's answer goes with the caller's words. */
function recordedWorld(call: RecordedCall, caller: SimulatedCaller): World {
  const results = ofType(call.events, 'tool_result');
  const said = ({ messages }: VerdictRequest) => canonicalJson(messages);
  const verdicts = new Map(verdictsIn(call.moments).map(({ job, result }) => [said(job.request), result]));
  return {
    tool(job) {
      const at = results.findIndex(({ tool }) => tool === job.tool);
      const [found] = at < 0 ? [] : results.splice(at, 1);
      if (!found) return failed('The recorded call did not use this tool.', 'not_recorded');
      const { status, value, error, took_ms: tookMs } = found;
      return status === 'ok' ? { status, value, tookMs } : { status, message: error ?? '', tookMs };
    },
    verdict: ({ request }) =>
      request.role === 'director'
        ? caller.verdict
        : (verdicts.get(said(request)) ?? failed('The recorded call did not ask this.', 'not_recorded')),
  };
}

/** Whether a conversation went as well as it did in the recording, or better where that was cut off. */
function wentWell({ state, cutOff, ledTo, values }: Goal, plan: Plan, events: TraceEvent[]): boolean {
  const moves = ofType(events, 'transition_committed');
  const isHere = (visit: string | null) => stateOf(visit ?? '') === state;
  if (cutOff) return moves.some((move) => isHere(move.from_visit_id) && isByRule(move));
  const kept = ([slot, value]: [string, Json]) =>
    !plan.slots[slot] ||
    ofType(events, 'slot_write').some(
      (write) => write.slot === slot && canonicalJson(write.new) === canonicalJson(value),
    );
  const arrived = !ledTo || !plan.states[ledTo] || moves.some(({ to }) => to === ledTo);
  const ranOut = ofType(events, 'gave_up').some(({ visit_id, reason }) => isHere(visit_id) && reason === 'turn_budget');
  return arrived && !ranOut && Object.entries(values).every(kept);
}

/** The whole call again under `plan`, on the real line and engine, with a simulated caller. Only `talk` may be real. */
export async function simulateAgain(call: RecordedCall, plan: Plan, talk?: World['talk']): Promise<Simulated> {
  const served = new Set<Goal>();
  const caller = new SimulatedCaller(call, plan, served);
  let wrongRoutes = 0;
  const { call: facts, startedAt, config, content, slots } = call.record.start;
  const { events, state, summary } = await simulate({
    plan,
    now: startedAt,
    call: facts,
    config,
    content,
    slots: maskValues(slots),
    dialPolicy: call.dialPolicy,
    world: { ...recordedWorld(call, caller), talk },
    caller: (view) => caller.act(view),
    onEvent(event) {
      if (event.type !== 'transition_committed') return;
      const goal = caller.parts.get(event.from_visit_id ?? '');
      const name = pickOf(event);
      if (!goal || name === undefined) return;
      if (caller.wants(goal, { kind: 'option', name })) served.add(goal);
      else if (goal.wanted || goal.refused.includes(`option:${name}`)) wrongRoutes++;
    },
  });

  const written = new Set(ofType(events, 'slot_write').map(({ slot }) => slot));
  const unserved = wishesIn(call).filter((goal) => {
    if (isOpen(goal)) return !wentWell(goal, plan, events);
    const [about, name = ''] = goal.question.split(/:(.*)/);
    if (about === 'slot')
      return goal.wanted !== undefined && !written.has(name) && (state.slots[name] ?? null) === null;
    const skippedAhead = !summary.path.includes(goal.state) && summary.path.includes(goal.ledTo ?? '');
    const spoke = goal.attempts.some(({ meaning }) => meaning?.kind === 'no_match');
    return about === 'option' && (goal.wanted !== undefined || spoke) && !served.has(goal) && !skippedAhead;
  });
  const turns = events.filter(isCallerEvent).filter(({ meaning }) => meaning.kind !== 'partial').length;
  const silences = ofType(events, 'timeout').filter(({ timer, stale }) => timer === 'no_input' && !stale);
  const silentMs = sum(
    silences.map(({ at, seq }) => at - (ofType(events, 'audio_done').findLast((done) => done.seq < seq)?.at ?? at)),
  );
  const reprompts = ofType(events, 'reprompt').length + ofType(events, 'gave_up').length;
  const effort =
    turns +
    reprompts +
    COST.wrongRoute * wrongRoutes +
    COST.unserved * unserved.length +
    (COST.silentSecond * silentMs) / 1000;
  return { effort, events };
}
