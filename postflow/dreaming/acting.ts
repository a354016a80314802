import type { Listen, Target } from '../../engine/call/listening.js';
import type { VerdictRequest } from '../../engine/call/models.js';
import type { TraceEvent } from '../../engine/call/trace.js';
import { canonicalJson } from '../../engine/json.js';
import type { Plan } from '../../engine/plan/plan.js';
import { maskValues } from '../../engine/sealed.js';
import { failed } from '../../engine/tools/attempts.js';
import { sampleAnswers, waysToPick } from '../../simulator/answers.js';
import { simulate } from '../../simulator/simulate.js';
import type { Step } from '../../simulator/steps.js';
import type { CallerView, World } from '../../simulator/types.js';
import { ofType } from '../debugger/timeline.js';
import { isCallerEvent } from '../quality/measure.js';
import { COST } from './costs.js';
import { type Attempt, type Goal, labelOf, questionIn } from './goals.js';
import type { RecordedCall } from './recorded-calls.js';
import { sum } from './statistics.js';

/** A caller who is led in a circle hangs up in the end. */
const SPARE_TURNS = 12;

export interface Acted {
  /** In turns. See `COST`. */
  effort: number;
  events: TraceEvent[];
}

const say = (text: string): Step => ({ kind: 'say', text });

/**
 * A simulated caller made from a recorded one: the same words, keys and thinking time at the same questions, and
 * the same wishes. They do not listen to wording, and they hang up where the recording ends.
 */
class Actor {
  /** The goal that each visit served. */
  readonly parts = new Map<string, Goal>();
  private readonly left: Map<Goal, Attempt[]>;
  private current: { goal: Goal; visit: string } | undefined;
  private turnsLeft: number;

  constructor(
    private readonly call: RecordedCall,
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
    if (!goal) return this.improvise(visit.state, stage.listen);
    if (goal.question.startsWith('option:')) this.parts.set(visit.id, goal);
    if (visit.question?.about === 'guess') return say(this.wants(goal, visit.question.guess) ? 'yes' : 'no');

    const attempts = this.left.get(goal) ?? [];
    while (attempts[0] && !attempts[0].action && attempts[0].meaning?.kind === 'partial') attempts.shift();
    const attempt = attempts.shift();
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
    if (current && !current.goal.question.startsWith('option:')) this.left.set(current.goal, []);
    const goal = this.call.goals.find((one) => one.question === question && unfinished(one));
    this.current = goal && { goal, visit };
    return goal;
  }

  /** A question that the recorded caller was never asked. */
  private improvise(state: string, listen: Listen): Step | undefined {
    const { expect } = listen;
    const isNew = !Object.hasOwn(this.call.record.start.plan.states, state);
    const open = this.call.goals.filter((goal) => (this.left.get(goal)?.length ?? 0) > 0 && !this.served.has(goal));
    if (expect.kind === 'yes_no') return sampleAnswers(listen)[0];
    if (!isNew && open.length === 0) return undefined;
    if (expect.kind !== 'option') return sampleAnswers(listen)[0];
    const option =
      expect.options.find(({ name }) => open.some(({ wanted }) => wanted === `option:${name}`)) ??
      (isNew ? expect.options[0] : undefined);
    return option && waysToPick(option)[0];
  }
}

/** The verdicts that a call asked for, each with the answer that it got. */
export function verdictsIn({ moments }: RecordedCall) {
  return moments.flatMap(({ input, before }) => {
    const job = input.type === 'result' ? before.jobs.find(({ id }) => id === input.job) : undefined;
    return input.type === 'result' && job?.kind === 'verdict'
      ? [{ job, result: input.result, seq: input.seq, tookMs: input.at - job.startedAt }]
      : [];
  });
}

/** Tools and models answer as they did in the recording. Nothing real is ever called. */
function recordedWorld(call: RecordedCall): World {
  const results = ofType(call.events, 'tool_result');
  const said = ({ messages }: VerdictRequest) => canonicalJson(messages);
  const verdicts = new Map(
    verdictsIn(call).map(({ job, result, tookMs }) => [said(job.request), { ...result, tookMs }]),
  );
  return {
    tool(job) {
      const at = results.findIndex(({ tool }) => tool === job.tool);
      const [found] = at < 0 ? [] : results.splice(at, 1);
      if (!found) return failed('The recorded call did not use this tool.', 'not_recorded');
      const { status, value, error, took_ms: tookMs } = found;
      return status === 'ok' ? { status, value, tookMs } : { status, message: error ?? '', tookMs };
    },
    verdict: ({ request }) =>
      verdicts.get(said(request)) ?? failed('The recorded call did not ask this.', 'not_recorded'),
  };
}

/** The whole call again under `plan`, on the real line and engine, with a simulated caller. */
export async function actOut(call: RecordedCall, plan: Plan): Promise<Acted> {
  const served = new Set<Goal>();
  const actor = new Actor(call, served);
  let wrongRoutes = 0;
  const { call: facts, startedAt, config, content, slots } = call.record.start;
  const { events, state, summary } = await simulate({
    ...{ plan, now: startedAt, call: facts, config, content, slots: maskValues(slots), world: recordedWorld(call) },
    caller: (view) => actor.act(view),
    onEvent(event) {
      if (event.type !== 'transition_committed') return;
      const goal = actor.parts.get(event.from_visit_id ?? '');
      const name = /^(?:option|item):(.*)$/.exec(event.cause)?.[1];
      if (!goal || name === undefined) return;
      if (actor.wants(goal, { kind: 'option', name })) served.add(goal);
      else if (goal.wanted || goal.refused.includes(`option:${name}`)) wrongRoutes++;
    },
  });

  const written = new Set(ofType(events, 'slot_write').map(({ slot }) => slot));
  const unserved = call.goals.filter((goal) => {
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
