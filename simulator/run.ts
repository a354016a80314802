import { actionStart } from '../engine/actions/starts.js';
import type { RecordingChunk } from '../engine/audio/recording.js';
import type { DeferredAction, Job, JobResult } from '../engine/call/job.js';
import { brokeOff, describeEnding } from '../engine/call/outcomes.js';
import type { CallStart } from '../engine/call/state.js';
import type { TraceEvent } from '../engine/call/trace.js';
import { afterCallActions } from '../engine/machine/after-call.js';
import { summarise } from '../engine/protocol/fold.js';
import type { Vault } from '../engine/sealed.js';
import { DEFERRED_RETRY_POLICY, failed, LIVE_RETRY_POLICY } from '../engine/tools/attempts.js';
import { shortfall } from '../engine/tools/callback.js';
import { type Office, runOrder, sendText, type ToolJob, transfer } from './built-ins.js';
import { type CallOptions, SimulatedCall } from './call.js';
import { VirtualClock } from './clock.js';
import { type FaultInjector, NO_FAULTS } from './faults/injector.js';
import type { Step } from './steps.js';
import type { Awaitable, Caller, SimulatedAction, SimulateOptions, Simulation, Timed } from './types.js';
import { SimulatedWorkflow } from './workflow.js';

/** A flow that defers itself would go on for ever, at no cost in virtual time. */
const MAX_ACTIONS = 200;
/** The real workflow stops a flow with no caller at about this many steps. */
const MAX_STEPS = 500;

/** What a call shares with all the work that follows from it. */
export interface Story extends Pick<SimulateOptions, 'world' | 'wire' | 'actions' | 'record' | 'onEvent'> {
  vault: Vault;
  actionsBegun: number;
}

/** One call or one flow with no caller: its jobs, and then the work that it promised. */
export class Run {
  /** The id of each job, each time that it is run. */
  readonly jobsRun: string[] = [];
  private readonly log: Office['log'] = { texts: [], callbacks: [] };
  private readonly promised: { id: string; action: DeferredAction }[] = [];
  private last: { job: ToolJob; result: JobResult } | undefined;

  /** `keyPrefix` keeps a deferred flow's idempotency keys apart from those of its call. */
  constructor(
    private readonly start: CallStart,
    private readonly story: Story,
    private readonly keyPrefix = '',
  ) {}

  /** Sets up a call, to be run and then given to `conclude`. */
  call(caller: Caller, inject: FaultInjector = NO_FAULTS, answeredBy?: CallOptions['answeredBy']): SimulatedCall {
    const { start, story } = this;
    const call: SimulatedCall = new SimulatedCall({
      start,
      caller,
      inject,
      answeredBy,
      wire: story.wire ?? 'browser',
      vault: story.vault,
      talk: story.world?.talk,
      record: story.record ?? false,
      runJob: (job) => this.runJob(job, call.clock.now),
      onEvents: (events) => this.tell(events),
    });
    return call;
  }

  async withCaller(caller: Caller, answeredBy?: CallOptions['answeredBy']): Promise<Simulation> {
    const call = this.call(caller, NO_FAULTS, answeredBy);
    if (!(await call.run())) throw new Error(`The simulated call is stuck in ${call.workflow.half.state.visit.id}.`);
    return this.conclude(call.workflow, call.caller.steps, call.recording);
  }

  async withoutCaller(deadlineAt = Infinity): Promise<Simulation> {
    const clock = new VirtualClock(this.start.startedAt);
    const workflow = new SimulatedWorkflow(this.start, {
      clock,
      inject: NO_FAULTS,
      runJob: (job) => this.runJob({ ...job, deadlineAt: Math.min(job.deadlineAt, deadlineAt) }, clock.now),
      onEvents: (events) => this.tell(events),
      onWatchdog: () => {},
    });
    await clock.run(() => workflow.half.finished || clock.now > deadlineAt || this.jobsRun.length > MAX_STEPS);
    return this.conclude(workflow, [], []);
  }

  private async conclude(
    workflow: SimulatedWorkflow,
    unusedSteps: Step[],
    recording: RecordingChunk[],
  ): Promise<Simulation> {
    const { start } = this;
    const { state, journal, plan } = workflow.half;
    const { events } = workflow;
    const actions: SimulatedAction[] = [];
    if (this.story.actions) {
      const after = afterCallActions(plan, state).actions.map((action, index) => ({ id: `after${index + 1}`, action }));
      for (const { id, action } of [...this.promised, ...after]) {
        actions.push(await this.act(`${this.keyPrefix}${id}`, action, state.now));
      }
    }
    const summary = summarise(start.call.id, state, events);
    return { record: { start, journal }, state, events, summary, unusedSteps, ...this.log, actions, recording };
  }

  private async act(id: string, action: DeferredAction, now: number): Promise<SimulatedAction> {
    const { start, story } = this;
    if (++story.actionsBegun > MAX_ACTIONS) {
      return { action, result: failed(`A simulation runs at most ${MAX_ACTIONS} actions.`, 'limit_reached') };
    }
    const deadlineAt = now + action.deadlineMs;
    if ('tool' in action) {
      const job = {
        kind: 'tool' as const,
        tool: action.tool,
        args: action.args,
        scope: action.scope,
        id,
        visit: action.promisedBy,
      };
      const { tookMs: _tookMs, ...result } = await this.runTool({ ...job, startedAt: now, deadlineAt }, now, 'action');
      return { action, result: shortfall(action.tool, result) ?? result };
    }
    const flow = new Run(actionStart(start, action, now), story, `${id}-`);
    const run = await flow.withoutCaller(deadlineAt);
    const { outcome, explanation, slots } = run.state;
    const fault = flow.last && shortfall(flow.last.job.tool, flow.last.result);
    if (fault) return { action, run, result: fault };
    if (outcome === null) return { action, run, result: failed('The flow ran out of time or steps.', 'deadline') };
    if (brokeOff(outcome))
      return { action, run, result: failed(`The flow ended as ${describeEnding({ outcome, explanation })}`, outcome) };
    return { action, run, result: { status: 'ok', value: { outcome, slots } } };
  }

  private tell(events: TraceEvent[]): void {
    for (const event of events) this.story.onEvent?.(event, this.start.call.id);
  }

  private runJob(job: Job, now: number): Awaitable<Timed<JobResult>> {
    const { start, story } = this;
    this.jobsRun.push(job.id);
    if (job.kind === 'defer') {
      this.promised.push({ id: job.id, action: job.action });
      return { status: 'ok', value: { id: `${start.call.id}-${this.keyPrefix}${job.id}` } };
    }
    if (job.kind === 'verdict') {
      return (
        story.world?.verdict?.(job, { start, vault: story.vault, now, retryPolicy: LIVE_RETRY_POLICY }) ??
        failed('No model is configured.', 'no_model')
      );
    }
    const answer = this.runTool(
      { ...job, id: this.keyPrefix + job.id, repeats: job.repeats && this.keyPrefix + job.repeats },
      now,
    );
    const keep = (result: Timed<JobResult>) => {
      const { tookMs: _tookMs, ...plain } = result;
      this.last = { job, result: plain };
      return result;
    };
    return answer instanceof Promise ? answer.then(keep) : keep(answer);
  }

  private runTool(
    job: ToolJob,
    now: number,
    place = this.start.call.transport === 'none' ? 'action' : 'call',
  ): Awaitable<Timed<JobResult>> {
    const { start, story, log } = this;
    const { world = {}, vault } = story;
    const call: Office['call'] = (outbound, callee, answeredBy) =>
      new Run({ ...outbound, call: { ...outbound.call, transport: 'simulator' } }, story).withCaller(
        callee,
        answeredBy,
      );
    const office = { start, world, vault, log, call };
    const { tool } = job;
    if (tool === 'sms') return sendText(office, job, now);
    if (tool === 'transfer') return transfer(office, job, now);
    if (tool === 'callback' || tool === 'wait' || tool === 'ask_staff') return runOrder(office, tool, job, now);
    const retryPolicy = place === 'call' ? LIVE_RETRY_POLICY : DEFERRED_RETRY_POLICY;
    return (
      world.tool?.(job, { start, vault, now, retryPolicy }) ??
      failed(`The simulation was given no "${tool}".`, 'no_tool')
    );
  }
}
