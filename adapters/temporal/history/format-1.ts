import type { Hangup, Offered } from '../../../engine/call/input.js';
import type { JobResult } from '../../../engine/call/job.js';
import type { ModelUse } from '../../../engine/call/models.js';
import type { ClaimReply, JournalEntry } from '../../../engine/protocol/messages.js';
import type { Attempt } from '../../../engine/tools/attempts.js';
import type { EventOf, HistoryEvent } from './events.js';
import { type Begun, Journal } from './journal.js';

type Closed = EventOf<'activity_closed'>;
type Settled = { job: string; result: JobResult };

const LEAST_DOUBT_FIRST = ['not_started', 'failed', 'unknown', 'ok'];
const NO_WORKER = 'No worker took it before its deadline.';

const keyOf = ({ argument }: { argument: unknown }) => (argument as { key: string }).key;

function attemptOf({ result, fault }: Closed): JobResult {
  if (!fault) return (result as Attempt).result;
  if (fault.type === 'not_started') return { status: 'not_started', message: NO_WORKER, code: 'deadline' };
  const message = `The worker stopped partway (${fault.message}). The request may have taken effect.`;
  return { status: 'unknown', message, code: 'worker_lost' };
}

/** Undefined unless `last` is the tool's last attempt. */
function toolResult(last: Closed, events: HistoryEvent[]): JobResult | undefined {
  const isSame = (event: HistoryEvent) =>
    'argument' in event && 'name' in event && event.name === last.name && keyOf(event) === keyOf(last);
  const tried = events.filter(isSame);
  if (tried.at(-1) !== last) return undefined;
  const results = tried.flatMap((event) => (event.kind === 'activity_closed' ? [attemptOf(event)] : []));
  const doubt = ({ status }: JobResult) => LEAST_DOUBT_FIRST.indexOf(status);
  const standing = results.reduce((so, next) => (doubt(next) >= doubt(so) ? next : so));
  return { ...standing, attempts: results.filter(({ status }) => status !== 'not_started').length };
}

function textResult({ result, fault }: Closed): JobResult {
  if (!fault) return { status: 'ok', value: { id: String(result) }, attempts: 1 };
  const { type, message } = fault;
  if (type === 'refused') return { status: 'failed', message, code: type, attempts: 1 };
  return { status: type === 'not_started' ? type : 'unknown', message, attempts: 1 };
}

function verdictResult({ result, fault }: Closed): JobResult {
  const model = fault?.detail as ModelUse | undefined;
  if (fault) return { status: 'failed', message: fault.message, code: fault.type ?? 'slow', model };
  const { value, use } = result as Extract<JobResult, { status: 'ok' }> & { use: ModelUse };
  return { status: 'ok', value, model: use };
}

/** The result of a tool, a text or a deferral that `event` completes, as a workflow of format 1 worked it out. */
function settledBy(event: HistoryEvent, events: HistoryEvent[], callId: string): Settled | undefined {
  const jobOf = (key: string) => key.slice(callId.length + 1);
  if (event.kind === 'child_started' && event.workflowId.startsWith('action-')) {
    const id = event.workflowId.slice('action-'.length);
    return { job: jobOf(id), result: { status: 'ok', value: { id } } };
  }
  if (event.kind !== 'activity_closed') return undefined;
  if (event.name === 'sendText') return { job: jobOf(keyOf(event)), result: textResult(event) };
  const result = event.name === 'runTool' ? toolResult(event, events) : undefined;
  return result && { job: jobOf(keyOf(event)), result };
}

type CarrierEvent = { id: string; type: string; job?: string; cause?: string; by: 'human' | 'machine' | 'unknown' };

const WATCHDOG = 'Watchdog';
const isCommand = ({ kind }: HistoryEvent) =>
  ['update', 'activity_scheduled', 'timer_started', 'timer_cancelled'].includes(kind);

/** As the workflow met them: a task's signals before its other events, and all at the task's own time. */
function inWorkflowOrder(events: HistoryEvent[]): HistoryEvent[] {
  const ordered: HistoryEvent[] = [];
  let waiting: HistoryEvent[] = [];
  let now = 0;
  for (const event of events) {
    if (isCommand(event)) ordered.push({ ...event, at: now });
    else if (event.kind !== 'task') waiting.push(event);
    else {
      now = event.at;
      const bySignal = waiting.toSorted((a, b) => Number(b.kind === 'signal') - Number(a.kind === 'signal'));
      ordered.push(...bySignal.map((met) => ({ ...met, at: now })));
      waiting = [];
    }
  }
  // No worker saw these, so no timer among them had any effect.
  return [...ordered, ...waiting.filter(({ kind }) => kind !== 'timer_fired')];
}

/** The workflow's side of format 1, as far as it decides which inputs it numbered itself. It must never change. */
class Inference {
  readonly journal: Journal;
  private offers: Offered[] = [];
  private readonly seen = new Set<string>();
  private readonly verdicts: string[] = [];
  private transfer: { job: string; warm: boolean } | undefined;
  private connected = false;
  private answered: boolean;
  private heard = true;
  private silentPeriods = 0;
  private now = 0;

  constructor(
    begun: Begun,
    private readonly events: HistoryEvent[],
  ) {
    this.journal = new Journal(begun);
    this.answered = begun.leg !== undefined;
  }

  take(event: HistoryEvent): void {
    this.now = event.at;
    const settled = settledBy(event, this.events, this.journal.begun.start.call.id);
    if (settled) this.offer({ type: 'result', ...settled });
    else if (event.kind === 'signal') this.signal(event);
    else if (event.kind === 'cancel_requested') this.command({ action: 'end' });
    else if (event.kind === 'update' && event.name === 'claim') this.claim(event.reply as ClaimReply);
    else if (event.kind === 'activity_scheduled') this.scheduled(event);
    else if (event.kind === 'activity_closed') this.closed(event);
    else if (event.kind === 'timer_fired' || event.kind === 'timer_cancelled') this.timer(event);
  }

  private signal({ name, value }: EventOf<'signal'>): void {
    if (name === 'command') this.command(value as Extract<Offered, { type: 'command' }>['command'] | undefined);
    if (name === 'carrier') this.carrier(value as CarrierEvent);
    if (name === 'decline') this.giveUp('busy');
    const entries = name === 'inputs' && this.journal.receive(value as Parameters<Journal['receive']>[0]);
    if (!entries) return;
    this.heard = this.connected = true;
    for (const entry of entries) if (entry.offer !== undefined) this.numbered(entry);
    if (this.journal.over) this.takeOver(entries.at(-1)?.at);
  }

  private numbered(entry: JournalEntry): void {
    const sameJob = (offer: Offered) => offer.type === 'result' && entry.type === 'result' && offer.job === entry.job;
    const exact = this.offers.findIndex(sameJob);
    const index = exact >= 0 ? exact : this.offers.findIndex(({ type }) => type === entry.type);
    if (index >= 0) this.offers.splice(index, 1);
  }

  private command(command: Extract<Offered, { type: 'command' }>['command'] | undefined): void {
    if (this.journal.over || !command || !['end', 'redirect', 'event'].includes(command.action)) return;
    if (command.action === 'end' && !this.connected) this.hangUp('operator', 'ended_by_operator');
    else this.offer({ type: 'command', command });
  }

  private carrier({ id, type, job, cause, by }: CarrierEvent): void {
    if (this.seen.has(id)) return;
    this.seen.add(id);
    if (job !== undefined) {
      if (type === 'answered' && !this.transfer?.warm) this.endTransfer(true);
      if (type === 'ended') this.endTransfer(false);
      return;
    }
    this.answered ||= type === 'answered';
    if (this.journal.over) return;
    if (type === 'answered_by') this.offer({ type, by });
    if (type === 'beep') this.offer({ type });
    if (type !== 'ended') return;
    if (this.answered || this.connected) this.hangUp(cause === 'hung_up' ? 'caller' : 'carrier');
    else this.hangUp('carrier', cause === 'hung_up' ? 'no_answer' : cause);
  }

  private claim(reply: ClaimReply): void {
    const isNew = !reply.granted || reply.epoch !== this.journal.epoch;
    const numberedSome = !reply.granted || reply.state.seq > this.journal.entries.length;
    const ends = this.offers.some(({ type }) => type === 'hangup');
    if (isNew && numberedSome && (reply.granted || ends)) this.displace('Another line took the call over.');
    if (!reply.granted) return;
    // The reply says how many inputs there were, which keeps the gateway's later numbers true.
    while (this.journal.entries.length < reply.state.seq)
      this.order({ type: 'notice', about: 'gap', reason: 'The history does not hold this input.' });
    this.journal.entries.splice(reply.state.seq);
    this.journal.grant(reply.epoch);
    this.heard = this.connected = true;
  }

  private scheduled({ name, argument }: EventOf<'activity_scheduled'>): void {
    if (name === 'ringSecondLeg') this.transfer = argument as { job: string; warm: boolean };
    if (name !== 'askModel') return;
    const cause = this.journal.entries.findLast(({ type }) => type !== 'notice' && type !== 'hangup');
    this.verdicts.push(`j${cause?.seq}`);
  }

  private closed(event: EventOf<'activity_closed'>): void {
    const { name, fault } = event;
    if (name === 'askModel')
      this.offer({ type: 'result', job: this.verdicts.shift() ?? '', result: verdictResult(event) });
    if (name === 'bridgeLegs') this.endTransfer(!fault);
    if (name === 'hangUpLeg' || (name === 'ringSecondLeg' && fault)) this.endTransfer(false);
    if (!fault || this.journal.over) return;
    if (name === 'restartStream' && fault.type === 'ended') this.hangUp('caller');
    else if (name === 'restartStream') this.warn('stream_not_restarted', fault.message);
    else if (name === 'ringOut' && !this.connected && !this.waitsAfter(event, 'Ring')) {
      this.warn('not_dialled', fault.message);
      this.giveUp('failed');
    }
  }

  private endTransfer(bridged: boolean): void {
    if (!this.transfer) return;
    const { job } = this.transfer;
    this.transfer = undefined;
    const failed = { status: 'failed', message: 'The transfer was not made.' } as const;
    this.offer({ type: 'result', job, result: bridged ? { status: 'ok', value: null } : failed });
  }

  private timer(event: Extract<HistoryEvent, { summary: unknown }>): void {
    if (this.journal.over) return;
    if (event.summary === WATCHDOG) this.watch(event);
    if (event.kind !== 'timer_fired' || this.connected) return;
    if (event.summary === 'Ring in the browser phone') this.giveUp('no_answer');
    if (event.summary === 'Ring') this.giveUp(this.answered ? 'failed' : 'no_answer');
    if (event.summary !== 'Wait for a stream') return;
    this.warn('no_stream', 'The carrier could not open a media stream to any gateway.');
    this.hangUp('watchdog', 'failed');
  }

  private watch(event: HistoryEvent): void {
    this.silentPeriods = this.heard ? 0 : this.silentPeriods + 1;
    this.heard = false;
    if (this.silentPeriods < 2) return;
    this.silentPeriods = 0;
    if (this.journal.attached) this.displace('The gateway fell silent.');
    if (!this.journal.over && !this.waitsAfter(event, WATCHDOG)) this.hangUp('watchdog', 'lost');
  }

  /** Whether the workflow went on waiting for a line after `event`. */
  private waitsAfter(event: HistoryEvent, timer: string): boolean {
    return this.events
      .slice(this.events.indexOf(event))
      .some((later) =>
        later.kind === 'timer_started'
          ? later.summary === timer
          : later.kind === 'activity_scheduled' && later.name === 'restartStream',
      );
  }

  private giveUp(outcome: string): void {
    if (!this.connected && !this.journal.over) this.hangUp('riff', outcome);
  }

  private hangUp(by: Hangup['by'], outcome?: string): void {
    this.offer({ type: 'hangup', by, ...(outcome && { outcome }) });
  }

  private warn(code: string, message: string): void {
    this.offer({ type: 'notice', about: 'warning', code, message });
  }

  private offer(body: Offered): void {
    if (this.journal.attached) this.offers.push(body);
    else this.order(body);
  }

  private displace(reason: string): void {
    this.order({ type: 'notice', about: 'gap', reason });
    this.takeOver();
  }

  private takeOver(at = this.now): void {
    this.journal.attached = false;
    for (const body of this.offers.splice(0)) this.order(body, at);
  }

  private order(body: Offered, at = this.now): void {
    this.journal.order({ ...body, seq: this.journal.entries.length + 1, at, reached: '' });
  }
}

/**
 * Format 1 stored only the inputs that gateways numbered. Those that the workflow numbered are worked out here from
 * the signals, timers and activities that caused them. They do not say which stage they reached.
 */
export function inferJournal(begun: Begun, events: HistoryEvent[]): JournalEntry[] {
  const ordered = inWorkflowOrder(events);
  const inference = new Inference(begun, ordered);
  for (const event of ordered) inference.take(event);
  return inference.journal.entries;
}
