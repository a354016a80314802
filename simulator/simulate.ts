import { actionStart, callerOf, flowResult, onlyJobOf, settingOf, stepOf } from '../engine/actions/starts.js';
import { type DeferredAction, idempotencyKey, type Job, type JobResult, type ToolJob } from '../engine/call/job.js';
import { type CallStart, ENGINE_VERSION } from '../engine/call/state.js';
import type { TraceEvent } from '../engine/call/trace.js';
import { afterCallActions } from '../engine/machine/after-call.js';
import { summarise } from '../engine/protocol/fold.js';
import { sealSlots } from '../engine/protocol/interpreting.js';
import { openValues } from '../engine/sealed.js';
import { DEFERRED_RETRY_POLICY, failed, LIVE_RETRY_POLICY } from '../engine/tools/attempts.js';
import { isBuiltIn, type Place, readInvocation, runEffect } from '../engine/tools/built-ins.js';
import { DO_NOT_CALL, stepFailure } from '../engine/tools/callback.js';
import { normalNumber } from '../engine/tools/phone-number.js';
import { type EffectContext, SIMULATED_EFFECTS } from './built-ins.js';
import { type CallOptions, SimulatedCall } from './call.js';
import { VirtualClock } from './clock.js';
import { NO_FAULTS } from './faults/injector.js';
import type { Awaitable, Caller, SimulatedAction, SimulateOptions, Simulation, Timed } from './types.js';
import { simulationVault as vault } from './vault.js';
import { SimulatedWorkflow } from './workflow.js';

/** A flow that defers itself would go on for ever, at no cost in virtual time. */
const MAX_ACTIONS = 200;
/** The real workflow stops a flow with no caller at about this many steps. */
const MAX_STEPS = 500;

/** What a call shares with all the work that follows from it. */
type Shared = SimulateOptions & Pick<EffectContext, 'world' | 'dialPolicy' | 'doNotCall'> & { actionsBegun: number };

/** One call or one flow with no caller: its jobs, and then the actions that it deferred. */
class Run {
  /** The id of each job, each time that it is run. */
  readonly jobsRun: string[] = [];
  private readonly log: EffectContext['log'] = { texts: [], callbacks: [] };
  private readonly deferred: { id: string; action: DeferredAction }[] = [];

  constructor(
    private readonly start: CallStart,
    private readonly shared: Shared,
  ) {}

  /** Sets up a call, which has yet to be run. */
  call(caller: Caller, inject = NO_FAULTS, answeredBy?: CallOptions['answeredBy']): SimulatedCall {
    const { start, shared } = this;
    const { wire = 'browser', world, record = false } = shared;
    const runJob: CallOptions['runJob'] = (job, now) => this.runJob(job, now, 'call');
    const onEvents = this.tell;
    return new SimulatedCall({ start, caller, inject, answeredBy, wire, record, talk: world.talk, runJob, onEvents });
  }

  async withCaller(caller: Caller, answeredBy?: CallOptions['answeredBy']): Promise<Simulation> {
    const call = this.call(caller, NO_FAULTS, answeredBy);
    const ended = await call.run();
    const { visit, outcome, slots } = call.workflow.half.state;
    if (!ended) throw new Error(`The simulated call is stuck in ${visit.id}.`);
    const optedOut = outcome === DO_NOT_CALL && callerOf(this.start, slots);
    if (optedOut) this.shared.doNotCall.add(String(openValues(vault, optedOut)));
    return {
      ...(await this.conclude(call.workflow, this.start.call.id)),
      unusedSteps: call.caller.steps,
      recording: call.recording,
    };
  }

  /** Without `action`, the flow is the one that was asked for. */
  async withoutCaller(action?: { id: string; origin: CallStart }, deadlineAt = Infinity): Promise<Simulation> {
    const own = (job: Job) => (action ? stepOf(action, job, Math.min(job.deadlineAt, deadlineAt)) : job);
    const clock = new VirtualClock(this.start.startedAt);
    const workflow = new SimulatedWorkflow(this.start, {
      clock,
      inject: NO_FAULTS,
      runJob: (job, now) => this.runJob(own(job), now, 'action'),
      onEvents: this.tell,
    });
    await clock.run(() => workflow.half.finished || clock.now > deadlineAt || this.jobsRun.length > MAX_STEPS);
    return { ...(await this.conclude(workflow, action?.id ?? this.start.call.id)), unusedSteps: [], recording: [] };
  }

  private async conclude({ half: { state, journal, plan }, events }: SimulatedWorkflow, ownId: string) {
    const { start, shared } = this;
    // A flow that was stopped partway has not ended, so its `after_call` does not run.
    const { actions: after = [], problems = [] } =
      shared.actions && state.outcome !== null ? afterCallActions(plan, state) : {};
    const due = [...this.deferred, ...after.map((action, index) => ({ id: `${ownId}-after${index + 1}`, action }))];
    const actions: SimulatedAction[] = [];
    for (const { id, action } of shared.actions ? due : []) {
      actions.push({ action, ...(await this.act(id, action, state.now)) });
    }
    const summary = summarise(start.call.id, state, events);
    return { record: { start, journal }, state, events, summary, ...this.log, actions, problems };
  }

  private async act(id: string, action: DeferredAction, now: number): Promise<Omit<SimulatedAction, 'action'>> {
    if (++this.shared.actionsBegun > MAX_ACTIONS) {
      return {
        result: failed(`A simulation runs at most ${MAX_ACTIONS} actions. Does a flow defer itself?`, 'limit_reached'),
      };
    }
    const deadlineAt = now + action.deadlineMs;
    const identity = { id, origin: this.start };
    if ('tool' in action) {
      const job = onlyJobOf(identity, action, now, deadlineAt);
      const { tookMs: _tookMs, ...result } = await this.runTool(job, now, 'action');
      return { result: stepFailure(job, result) ?? result };
    }
    const run = await new Run(actionStart(this.start, action, now), this.shared).withoutCaller(identity, deadlineAt);
    const last = run.state.settled.at(-1);
    return { run, result: (last && stepFailure(last.job, last.result)) ?? flowResult(run.state) };
  }

  private readonly tell = (events: TraceEvent[]): void => {
    for (const event of events) this.shared.onEvent?.(event, this.start.call.id);
  };

  private runJob(job: Job, now: number, place: Place): Awaitable<Timed<JobResult>> {
    const { start, shared } = this;
    this.jobsRun.push(job.id);
    if (job.kind === 'tool') return this.runTool(job, now, place);
    if (job.kind === 'verdict')
      return shared.world.verdict?.(job, { start, now }) ?? failed('No model is configured.', 'no_model');
    const id = idempotencyKey(start.call.id, job);
    this.deferred.push({ id, action: job.action });
    return { status: 'ok', value: { id } };
  }

  private runTool(job: ToolJob, now: number, place: Place): Awaitable<Timed<JobResult>> {
    const { start, shared, log } = this;
    const { tool, args } = job;
    if (!isBuiltIn(tool)) {
      const retryPolicy = place === 'call' ? LIVE_RETRY_POLICY : DEFERRED_RETRY_POLICY;
      const result = shared.world.tool?.(job, { start, now, retryPolicy });
      return result ?? failed(`The simulation was given no "${tool}".`, 'no_tool');
    }
    const call: EffectContext['call'] = (outbound, callee) => {
      const answered = new Run({ ...outbound, call: { ...outbound.call, transport: 'simulator' } }, shared);
      return callee === 'machine' ? answered.withCaller([], callee) : answered.withCaller(callee, 'human');
    };
    const invocation = readInvocation(tool, args, { ...settingOf(start, args, now), readNumber: normalNumber });
    return runEffect(SIMULATED_EFFECTS, invocation, { ...shared, job, now, start, log, call });
  }
}

export function prepareRun(options: SimulateOptions): Run {
  const { plan, now, config = {}, content = {}, slots = {} } = options;
  const call = { id: 'sim', from: null, to: null, direction: 'inbound' as const, ...options.call };
  const start: CallStart = {
    engine: ENGINE_VERSION,
    plan,
    call: { ...call, transport: plan.needsCaller ? 'simulator' : 'none' },
    startedAt: now,
    config,
    content,
    slots: sealSlots(plan, slots, vault, call.id),
  };
  const { world = {}, dialPolicy = { language: plan.language } } = options;
  return new Run(start, { ...options, world, dialPolicy, doNotCall: new Set(), actionsBegun: 0 });
}

/** One call, or one flow with no caller, on a virtual clock. The same options give the same result. */
export async function simulate(options: SimulateOptions): Promise<Simulation> {
  const run = prepareRun(options);
  return options.plan.needsCaller ? run.withCaller(options.caller ?? []) : run.withoutCaller();
}
