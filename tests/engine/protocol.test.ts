import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createVault } from '../../adapters/vault.js';
import { fold } from '../../engine/protocol/fold.js';
import { GatewayHalf } from '../../engine/protocol/gateway-half.js';
import { withoutResult } from '../../engine/protocol/messages.js';
import { HEARTBEAT_MS } from '../../engine/protocol/watchdog.js';
import { WorkflowHalf } from '../../engine/protocol/workflow-half.js';
import { understand } from '../../engine/understanding/understand.js';
import { traceOf } from '../../engine/wording/sentences.js';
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
/** Plans that a gateway of another release might hold: each goes its own way once the caller presses 1. */
const strayPlans = {
  state: (states) => Object.assign(states.menu.options[0], { to: 'queue' }),
  slots: (states) => Object.assign(states.menu.options[0], { set: { stray: 'yes' } }),
  jobs: (states) => Object.assign(states.send.work.with, { amount: 30 }),
};
function strayed(start, part) {
  const copy = structuredClone(start);
  if (part) strayPlans[part](copy.plan.states);
  return copy;
}
const options = { understand, vault: createVault() };
const overTheWire = (message) => JSON.parse(JSON.stringify(message));

/** Both halves, and a network between them that delays, loses, repeats and reorders as the test says. */
class World {
  now = NOON;
  start = startOf(plan);
  workflow = new WorkflowHalf(overTheWire(this.start), { attached: true });
  /** The journals of the runs before this one. */
  earlier = [];
  /** Every gateway that is still running. The last holds the caller's line. */
  gateways = [];
  commands = [];
  /** What each epoch's gateway did, which is what its caller heard. */
  heard = new Map([[1, []]]);
  network = [];
  started = [];
  running = [];
  down = false;
  claims = 0;

  constructor(readonly stray?: string) {
    this.gateways.push(GatewayHalf.begin(strayed(this.start, stray), options));
    this.hear({ type: 'attach', transport: 'simulator' });
  }

  get line() {
    return this.gateways.at(-1);
  }

  get journal() {
    return [...this.earlier, ...this.workflow.journal];
  }

  continueAsNew() {
    if (this.down || this.running.length > 0 || this.commands.some(({ answers }) => answers.length === 0)) return;
    this.earlier = this.journal;
    this.workflow = new WorkflowHalf(overTheWire(this.start), { from: overTheWire(this.workflow.checkpoint) });
  }

  command(command) {
    if (this.down) return;
    const answers = [];
    this.commands.push({ answers });
    this.workflow.command(command, this.now, (refusal) => answers.push(refusal));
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
    const message = { batch: overTheWire({ ...batch, entries: batch.entries.map(withoutResult) }), answered: false };
    this.network.push((fate) => {
      const arrives = fate !== 'lost' && !this.down;
      if (arrives) this.workflow.receive(message.batch, this.now);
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
    this.gateways.push(GatewayHalf.resume(overTheWire({ ...reply, start: strayed(reply.start, this.stray) }), options));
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
    if (this.workflow.mismatches.length > 0) expect(jobs).toEqual([]);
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
  action(3, 'watchdog', [], (world) => {
    world.now = Math.max(world.now, world.workflow.watchAt);
    if (!world.down) world.workflow.watch(world.now);
  }),
  action(3, 'continue as new', [], (world) => world.continueAsNew()),
  action(2, 'redirect', [fc.constantFrom('menu', 'send', 'done', 'nowhere')], (world, to) =>
    world.command({ action: 'redirect', to }),
  ),
  action(1, 'hang up', [fc.nat(5)], (world, how) => {
    if (how === 0) world.hear({ type: 'hangup', by: 'caller' });
    if (how === 2) world.command({ action: 'end' });
    if (how === 1) world.workflow.offer({ type: 'hangup', by: 'carrier' }, world.now);
  }),
);

const scripts = fc.array(actions, { minLength: 20, maxLength: 120, size: 'max' });

/** Plays a script to the end of the call, and checks what must hold whether or not the halves agreed. */
function play(script, stray?: string) {
  const world = new World(stray);
  for (const next of script) world.run(next);
  world.heal();
  const { workflow, started, journal, commands } = world;
  const { events, state } = fold(overTheWire({ start: world.start, journal }));
  const ofType = (type) => events.filter((event) => event.type === type);

  expect(workflow.finished).toBe(true);
  expect(overTheWire(state)).toEqual(overTheWire(workflow.state));
  expect(journal.map(({ seq }) => seq)).toEqual(journal.map((_entry, index) => index + 1));
  expect(ofType('call_ended')).toHaveLength(1);
  expect(new Set(started).size).toBe(started.length);
  const ran = ofType('tool_result').filter(({ status }) => status !== 'not_started');
  expect(ran.map(({ job_id }) => job_id).sort()).toEqual([...started].sort());
  // Each command has one answer, and it says "done" exactly when the trace does.
  expect(commands.filter(({ answers }) => answers.length !== 1)).toEqual([]);
  const obeyed = ofType('operator_command').length + ofType('call_ended').filter(({ by }) => by === 'operator').length;
  expect(commands.filter(({ answers }) => answers[0] === undefined)).toHaveLength(obeyed);
  return { world, events, state, obeyed };
}

test('under delay, repeats, outages and re-attachment, both halves agree, no job starts twice, and every call ends', () => {
  const seen = { jobs: 0, late: 0, epochs: 0, lost: 0, continued: 0, obeyed: 0, refused: 0 };
  const property = fc.property(scripts, (script) => {
    const { world, events, state, obeyed } = play(script);
    const { workflow, started, heard } = world;
    expect(workflow.mismatches).toEqual([]);

    // Unless a gap is marked, the record holds exactly what the caller heard.
    if (!events.some(({ type }) => type === 'gap')) {
      const last = heard.get(Math.max(...heard.keys()));
      const from = events.findIndex(({ seq }) => seq === last[0].seq);
      expect(events.slice(from, from + last.length)).toEqual(traceOf(last, workflow.plan.language));
    }
    seen.jobs += started.length;
    seen.late += events.filter(({ late }) => late).length;
    seen.epochs += heard.size - 1;
    seen.lost += Number(state.outcome === 'lost');
    seen.continued += Number(world.earlier.length > 0);
    seen.obeyed += obeyed;
    seen.refused += world.commands.length - obeyed;
  });
  fc.assert(property, { seed: 20_270_302, numRuns: 600 });
  for (const count of Object.values(seen)) expect(count).toBeGreaterThan(10);
});

test.for(Object.keys(strayPlans))('a gateway that strays in its %s starts no job, and its call still ends', (part) => {
  let caught = 0;
  const property = fc.property(scripts, (script) => {
    const { world, events } = play(script, part);
    const [mismatch] = world.workflow.mismatches;
    // The record never holds the step on which they parted.
    expect(world.journal.filter(({ meaning }) => meaning?.name === 'now')).toEqual([]);
    if (!mismatch) return;
    caught++;
    expect(mismatch).toContain(part);
    expect(events.find(({ type }) => type === 'error').message).toBe(mismatch);
  });
  fc.assert(property, { seed: 20_270_303, numRuns: 100 });
  expect(caught).toBeGreaterThan(10);
});

test('a caller whose gateway strays hears an apology, even if it strays on the first input', () => {
  const start = startOf(plan);
  const workflow = new WorkflowHalf(start, { attached: true });
  const gateway = GatewayHalf.begin({ ...start, plan: { ...plan, start: 'menu' } }, options);
  gateway.hear({ type: 'attach', transport: 'simulator' }, NOON);
  workflow.receive(gateway.nextBatch(NOON), NOON);
  gateway.receive(workflow.answer(gateway.poll()), NOON);
  expect(gateway.mayReclaim).toBe(true);
  const again = GatewayHalf.resume(workflow.claim({ id: 'again', connectedAt: NOON }, NOON), options);
  again.hear({ type: 'attach', transport: 'simulator' }, NOON);
  expect(again.state).toMatchObject({ outcome: 'error', speaking: true, stage: { after: 'hang_up' } });
});

test('a digest is of sealed values, so the same secret under another key gives another', () => {
  const asking = flowOf(`
start: ask
states:
  ask: { collect: { pin: { type: digits, length: 4, sensitive: true, ask: Pin. } }, next: bye }
  bye: { end: completed }
`);
  const [one, other] = [createVault(), createVault()].map((vault) => {
    const gateway = GatewayHalf.begin(startOf(asking), { understand, vault });
    gateway.hear({ type: 'attach', transport: 'simulator' }, NOON);
    for (const key of '7391') gateway.hear({ type: 'dtmf', key, began: 'ask#1' }, NOON);
    return gateway.nextBatch(NOON).entries.map(({ reached }) => reached);
  });
  expect(one.slice(0, -1)).toEqual(other.slice(0, -1));
  expect(one.at(-1)).not.toBe(other.at(-1));
});

test('a line that connected earlier cannot take the call from a later one', () => {
  const workflow = new WorkflowHalf(startOf(plan), { attached: true });
  expect(workflow.claim({ id: 'late', connectedAt: NOON + 2 }, NOON)).toMatchObject({ granted: true, epoch: 2 });
  expect(workflow.claim({ id: 'late', connectedAt: NOON + 2 }, NOON)).toMatchObject({ granted: true, epoch: 2 });
  expect(workflow.claim({ id: 'early', connectedAt: NOON + 1 }, NOON)).toEqual({ granted: false });
  expect(workflow.answer({ epoch: 1, seen: 0 })).toMatchObject({ status: 'fenced' });
});

test('the watchdog asks for a stream after 38 s of silence, and hangs up 24 s later', () => {
  const workflow = new WorkflowHalf(startOf(plan), { attached: true });
  const look = () => [(workflow.watchAt - NOON) / 1000, workflow.watch(workflow.watchAt)];
  expect([look(), look(), look()]).toEqual([
    [33, 'fine'],
    [38, 'restart_stream'],
    [62, 'hang_up'],
  ]);
  expect(workflow.state.outcome).toBe('lost');
});

test("after Temporal's own outage a gateway has time to be heard again", () => {
  const workflow = new WorkflowHalf(startOf(plan), { attached: true });
  const back = NOON + 600_000;
  expect(workflow.watch(back)).toBe('fine');
  workflow.receive({ epoch: 1, connectedAt: NOON, entries: [] }, back + 3000);
  expect([workflow.watch(back + 5000), workflow.holder]).toEqual(['fine', 1]);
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

test('the end of a question waits for the next signal, unless the line has gone', () => {
  const world = new World();
  world.idle();
  world.send(world.line);
  world.deliver(0, 'delivered', false);
  world.idle();
  expect(world.line.batchDueAt()).toBe(NOON);
  expect(world.line.batchDueAt(0)).toBe(NOON + 8000);
  world.hear({ type: 'dtmf', key: '3', began: '' });
  expect(world.line.nextBatch(NOON + 1000, 1000).entries.map(({ type }) => type)).toEqual(['audio_done', 'dtmf']);
  world.line.batchDelivered();
  expect(world.line.batchDueAt(0)).toBe(NOON + 1000 + HEARTBEAT_MS);
});
