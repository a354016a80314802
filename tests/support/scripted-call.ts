import { createVault } from '../../adapters/vault.js';
import type { AudioDone, LineEvent, Offered } from '../../engine/call/input.js';
import { type CallStart, ENGINE_VERSION } from '../../engine/call/state.js';
import type { TraceEvent } from '../../engine/call/trace.js';
import type { Plan } from '../../engine/plan/plan.js';
import { summarise } from '../../engine/protocol/fold.js';
import { GatewayHalf } from '../../engine/protocol/gateway-half.js';
import type { CallRecord } from '../../engine/protocol/messages.js';
import { understand } from '../../engine/understanding/understand.js';
import { sentencesOf, traceOf } from '../../engine/wording/sentences.js';
import { planFrom } from './plans.js';

/** A Tuesday, at noon UTC. */
export const NOON = Date.parse('2027-03-02T12:00:00Z');
const SENTENCE_MS = 1000;

export const flowOf = (body: string, files?: Record<string, string>): Plan =>
  planFrom(`riff: 1\nname: test\n${body}`, files, { models: { classifier: 'test-classifier' } });

export function startOf(plan: Plan, overrides: Partial<CallStart> = {}): CallStart {
  const call = {
    id: 'c1',
    from: '+12025550142',
    to: '+12025550100',
    direction: 'inbound',
    transport: 'simulator',
  } as const;
  return { engine: ENGINE_VERSION, plan, call, startedAt: NOON, config: {}, content: {}, slots: {}, ...overrides };
}

/** A call with no line: the test gives each input by hand, so it can put them in any order. */
export class ScriptedCall {
  readonly vault = createVault();
  readonly events: TraceEvent[] = [];
  readonly record: CallRecord;
  private readonly half: GatewayHalf;
  private offers = 0;
  private stageAt: number;
  now: number;

  constructor(flow: Plan | string, overrides: Partial<CallStart> = {}) {
    const start = startOf(typeof flow === 'string' ? flowOf(flow) : flow, overrides);
    this.record = { start, journal: [] };
    this.half = GatewayHalf.begin(start, { understand, vault: this.vault });
    this.now = this.stageAt = start.startedAt;
    this.input({ type: 'attach', transport: start.call.transport });
  }

  get state() {
    return this.half.state;
  }
  get stage() {
    return this.state.stage;
  }
  get sentences() {
    return sentencesOf(this.stage.speech, this.stage.listen.language);
  }
  get saying(): string {
    return this.sentences.map(({ text }) => text).join(' ');
  }
  get summary() {
    return summarise('c1', this.state, this.events);
  }

  private collect(apply): this {
    const before = this.stage.id;
    this.events.push(...traceOf(apply(), this.half.plan.language));
    if (this.stage.id !== before) this.stageAt = this.now;
    this.record.journal.push(...(this.half.nextBatch(Number.POSITIVE_INFINITY)?.entries ?? []));
    this.half.batchDelivered();
    return this;
  }

  input(event: LineEvent): this {
    return this.collect(() => this.half.hear(event, this.now));
  }

  offer(body: Offered): this {
    return this.collect(() => this.half.receive({ status: 'offers', offers: [{ id: ++this.offers, body }] }, this.now));
  }

  wait(ms: number): this {
    this.now += ms;
    return this;
  }

  /** Plays this one stage to its end. */
  played(how: AudioDone['how'] = 'acknowledged'): this {
    const from = Math.max(this.now, this.stageAt);
    const played = (how === 'failed' ? [] : this.sentences).map(({ text, partOf }, index) => {
      return {
        text,
        partOf,
        startedAt: from + index * SENTENCE_MS,
        playedMs: SENTENCE_MS,
        lengthMs: SENTENCE_MS,
        source: 'prerendered' as const,
      };
    });
    return this.wait(played.length * SENTENCE_MS).input({ type: 'audio_done', stage: this.stage.id, how, played });
  }

  /** Plays on until the line is silent. */
  listen(): this {
    while (this.state.speaking && this.state.phase !== 'over') this.played();
    return this;
  }

  press(keys: string): this {
    for (const key of keys) this.input({ type: 'dtmf', key, began: this.stage.visit });
    return this;
  }

  say(text: string): this {
    const startedAt = this.now;
    return this.wait(500).input({
      type: 'transcript',
      text,
      began: this.stage.visit,
      source: 'offline',
      startedAt,
      endedAt: this.now,
    });
  }

  /** Lets the stage's timer run out. */
  silence(): this {
    const { timer, id } = this.listen().stage;
    if (!timer) throw new Error('This stage has no timer.');
    return this.wait(timer.afterMs).input({ type: 'timeout', stage: id, timer: timer.name });
  }

  deadline(): this {
    this.now = this.stage.deadlineAt ?? this.now;
    return this.input({ type: 'timeout', stage: this.stage.id, timer: 'deadline' });
  }

  /** Finishes the oldest open job. */
  result(result: Extract<Offered, { type: 'result' }>['result'] = { status: 'ok', value: {} }): this {
    return this.offer({ type: 'result', job: this.state.jobs[0]?.id ?? '', result });
  }

  hangUp(by: 'caller' | 'riff' = 'caller'): this {
    return this.input({ type: 'hangup', by });
  }

  eventsOf<Type extends TraceEvent['type']>(type: Type) {
    return this.events.filter((event): event is Extract<TraceEvent, { type: Type }> => event.type === type);
  }
}
