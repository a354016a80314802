import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createVault } from '../../adapters/vault.js';
import { fold } from '../../engine/fold.js';
import { GatewayHalf, HEARTBEAT_MS } from '../../engine/protocol/gateway-half.js';
import { WorkflowHalf } from '../../engine/protocol/workflow-half.js';
import { understand } from '../../engine/understanding/understand.js';
import { flowOf, NOON, startOf } from '../support/scripted-call.js';

const plan = flowOf(`
start: greeting
tools: { send: { http: { method: POST, url: "http://127.0.0.1:1/send" } } }
interrupts: { back: { key: 0, to: menu } }
states:
  greeting: { say: Hello., next: menu }
  menu:
    choose: Pick.
    options: { now: { key: 1, to: send }, later: { key: 2, to: queue }, again: { key: 3, to: greeting }, stop: { key: 9, to: done } }
  send: { do: send, with: { lap: "{{ visits.greeting }}" }, deadline: 5s, next: menu, on_failure: menu }
  queue: { do: send, defer: true, next: menu, on_failure: menu }
  done: { end: completed, say: Bye. }
`);
const options = { understand, vault: createVault() };
const overTheWire = (message) => JSON.parse(JSON.stringify(message));

/** Both halves, and a network between them that delays, loses, repeats and reorders as the test says. */
class World {
  now = NOON;
  start = startOf(plan);
  workflow = new WorkflowHalf(overTheWire(this.start), { attached: true });
  /** Every gateway that is still running. The last holds the caller's line. */
  gateways = [GatewayHalf.begin(this.start, options)];
  /** What each epoch's gateway did, which is what its caller heard. */
  heard = new Map([[1, []]]);
  network = [];
  started = [];
  running = [];
  down = false;
  claims = 0;

  constructor() {
    this.hear({ type: 'attach', transport: 'simulator' });
  }

  get line() {
    return this.gateways.at(-1);
  }

  hear(event, gateway = this.line) {
    if (gateway) this.heard.get(gateway.epoch).push(...gateway.hear(event, this.now));
  }

  /** The caller does nothing, so the line goes on by itself. */
  idle() {
    if (!this.line) return;
    const { stage, speaking } = this.line.state;
    if (speaking) this.hear({ type: 'audio_done', stage: stage.id, how: 'acknowledged', played: [] });
    else if (stage.after === 'hang_up') this.hear({ type: 'hangup', by: 'riff' });
    else
      this.hear({
        type: 'timeout',
        stage: stage.id,
        timer: stage.deadlineAt <= this.now ? 'deadline' : stage.timer?.name,
      });
  }

  send(gateway) {
    const batch = gateway?.nextBatch(this.now);
    if (!batch) return;
    const message = { batch: overTheWire(batch), answered: false };
    this.network.push((fate) => {
      const arrives = fate !== 'lost' && !this.down;
      if (arrives) this.workflow.receive(message.batch);
      if (!message.answered) arrives && fate === 'delivered' ? gateway.batchDelivered() : gateway.batchFailed();
      message.answered = true;
    });
  }

  poll(gateway) {
    const reply = gateway && !this.down && this.workflow.answer(gateway.poll());
    if (!reply) return;
    const copy = overTheWire(reply);
    this.network.push(
      (fate) => fate !== 'lost' && this.heard.get(gateway.epoch).push(...gateway.receive(copy, this.now)),
    );
  }

  deliver(index, fate, again) {
    const [message] = this.network.splice(index % (this.network.length || 1), 1);
    message?.(fate);
    if (message && again) this.network.push(message);
  }

  reattach(oldGatewayDied) {
    if (oldGatewayDied) this.gateways.pop();
    const reply = !this.down && this.workflow.claim({ id: `claim-${++this.claims}`, connectedAt: this.now }, this.now);
    if (!reply?.granted) return;
    this.gateways.push(GatewayHalf.resume(overTheWire(reply), options));
    this.heard.set(reply.epoch, []);
    this.hear({ type: 'attach', transport: 'simulator' });
  }

  finishJob(status) {
    const job = !this.down && this.running.shift();
    if (job)
      this.workflow.offer({ type: 'result', job: job.id, result: { status, value: {}, message: 'x' } }, this.now);
  }

  run(action) {
    this.now += 400;
    action(this);
    const jobs = this.workflow.takeJobs();
    this.started.push(...jobs.map(({ id }) => id));
    this.running.push(...jobs);
  }

  /** The faults stop, and the caller falls silent. */
  heal() {
    this.down = false;
    for (let round = 0; round < 200 && !this.workflow.finished; round++) {
      this.run(() => {
        this.now += 10_000;
        this.idle();
        for (const gateway of this.gateways) this.send(gateway);
        while (this.network.length > 0) this.deliver(0, 'delivered', false);
        this.finishJob('ok');
        this.workflow.watch(this.now);
        for (const gateway of this.gateways) this.poll(gateway);
      });
    }
  }
}

const anyGateway = (world, index) => world.gateways[index % (world.gateways.length || 1)];
const action = (weight, name, parts, run) => ({
  weight,
  arbitrary: fc
    .tuple(...parts)
    .map((values) => Object.assign((world) => run(world, ...values), { toString: () => `${name}(${values})` })),
});
const fate = fc.constantFrom('delivered', 'delivered', 'delivered', 'lost', 'reply_lost');
const actions = fc.oneof(
  action(10, 'press', [fc.constantFrom(...'111223300779')], (world, key) =>
    world.hear({ type: 'dtmf', key, began: '' }),
  ),
  action(6, 'idle', [], (world) => world.idle()),
  action(14, 'send', [fc.nat(3)], (world, index) => world.send(anyGateway(world, index))),
  action(8, 'poll', [fc.nat(3)], (world, index) => world.poll(anyGateway(world, index))),
  action(20, 'deliver', [fc.nat(3), fate, fc.boolean()], (world, ...how) => world.deliver(...how)),
  action(6, 'finish', [fc.constantFrom('ok', 'failed', 'unknown')], (world, status) => world.finishJob(status)),
  action(2, 'outage', [fc.constantFrom(true, false, false)], (world, down) => Object.assign(world, { down })),
  action(2, 'reattach', [fc.boolean()], (world, died) => world.reattach(died)),
  action(2, 'stale input', [], (world) => world.hear({ type: 'dtmf', key: '1', began: '' }, world.gateways[0])),
  action(2, 'watchdog', [], (world) => world.down || world.workflow.watch(world.now)),
  action(1, 'hang up', [fc.nat(5)], (world, how) => {
    if (how === 0) world.hear({ type: 'hangup', by: 'caller' });
    if (how === 1) world.workflow.offer({ type: 'hangup', by: 'carrier' }, world.now);
  }),
);

test('under delay, repeats, outages and re-attachment, both halves agree, no job starts twice, and every call ends', () => {
  const seen = { jobs: 0, late: 0, epochs: 0, lost: 0 };
  const property = fc.property(fc.array(actions, { minLength: 20, maxLength: 120, size: 'max' }), (script) => {
    const world = new World();
    for (const next of script) world.run(next);
    world.heal();
    const { workflow, started, heard } = world;
    const { events, state } = fold(overTheWire({ start: world.start, journal: workflow.journal }));

    expect(workflow.mismatches).toEqual([]);
    expect(workflow.finished).toBe(true);
    expect(state).toEqual(overTheWire(workflow.state));
    expect(workflow.journal.map(({ seq }) => seq)).toEqual(workflow.journal.map((_entry, index) => index + 1));
    expect(events.filter(({ type }) => type === 'call_ended')).toHaveLength(1);
    expect(new Set(started).size).toBe(started.length);
    expect(
      events
        .filter(({ type }) => type === 'tool_result')
        .map(({ job_id }) => job_id)
        .sort(),
    ).toEqual([...started].sort());

    // Unless a gap is marked, the record holds exactly what the caller heard.
    if (!events.some(({ type }) => type === 'gap')) {
      const last = heard.get(Math.max(...heard.keys()));
      const from = events.findIndex(({ seq }) => seq === last[0].seq);
      expect(events.slice(from, from + last.length)).toEqual(last);
    }
    seen.jobs += started.length;
    seen.late += events.filter(({ late }) => late).length;
    seen.epochs += heard.size - 1;
    seen.lost += Number(state.outcome === 'lost');
  });
  fc.assert(property, { seed: 20_270_302, numRuns: 600 });
  for (const count of Object.values(seen)) expect(count).toBeGreaterThan(10);
});

test('a line that connected earlier cannot take the call from a later one', () => {
  const workflow = new WorkflowHalf(startOf(plan), { attached: true });
  expect(workflow.claim({ id: 'late', connectedAt: NOON + 2 }, NOON)).toMatchObject({ granted: true, epoch: 2 });
  expect(workflow.claim({ id: 'late', connectedAt: NOON + 2 }, NOON)).toMatchObject({ granted: true, epoch: 2 });
  expect(workflow.claim({ id: 'early', connectedAt: NOON + 1 }, NOON)).toEqual({ granted: false });
  expect(workflow.answer({ epoch: 1, seen: 0 })).toMatchObject({ status: 'fenced' });
});

test('the watchdog acts after two silent periods: first the stream, then the hang-up', () => {
  const workflow = new WorkflowHalf(startOf(plan), { attached: true });
  expect([1, 2, 3, 4, 5].map(() => workflow.watch(NOON))).toEqual([
    'fine',
    'fine',
    'restart_stream',
    'fine',
    'hang_up',
  ]);
  expect(workflow.state.outcome).toBe('lost');
});

test('only inputs that nobody waits on may linger', () => {
  const world = new World();
  world.send(world.line);
  world.deliver(0, 'delivered', false);
  world.hear({ type: 'dtmf', key: '3', began: '' });
  expect(world.line.nextBatch(NOON, 1000)).toBeUndefined();
  world.hear({ type: 'dtmf', key: '1', began: '' });
  expect(world.line.nextBatch(NOON, 1000).entries).toHaveLength(2);
});

test('on a busy gateway, the end of a question waits for the next signal or heartbeat', () => {
  const world = new World();
  world.idle();
  world.send(world.line);
  world.deliver(0, 'delivered', false);
  world.idle();
  expect(world.line.batchDueAt(0)).toBe(NOON);
  expect(world.line.batchDueAt(1000)).toBe(NOON + HEARTBEAT_MS);
  world.hear({ type: 'dtmf', key: '3', began: '' });
  expect(world.line.nextBatch(NOON + 1000, 1000).entries.map(({ type }) => type)).toEqual(['audio_done', 'dtmf']);
});
