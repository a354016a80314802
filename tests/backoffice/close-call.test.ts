import { readFileSync } from 'node:fs';
import { historyFromJSON } from '@temporalio/common/proto-utils';
import { describe, expect, test } from 'vitest';
import { readEvents } from '../../adapters/temporal/history/events.js';
import { recordInHistory } from '../../adapters/temporal/history/record.js';
import { fold } from '../../engine/protocol/fold.js';
import { closeCall } from '../../postflow/recovery/close-call.js';
import { legsOf, toolsSent } from '../../postflow/recovery/effects.js';

/** A released history, as it would be had its workflow been terminated after each of its events in turn. */
async function cutsOf(name: string) {
  const { events } = historyFromJSON(JSON.parse(readFileSync(`tests/histories/calls/${name}.history.json`, 'utf8')));
  return Promise.all(
    events.map(async (_event, index) => {
      const history = { events: events.slice(0, index + 1) };
      const read = await readEvents(history, []);
      return { record: await recordInHistory(history), events: read, closedAt: read.at(-1).at, fate: 'was terminated' };
    }),
  );
}

const titlesOf = ({ work }) => work.entries.map(({ opening }) => opening.title);
const isScheduled = (name) => (event) => event.kind === 'activity_scheduled' && event.name === name;
const UNFOLLOWED = 'Check a call that could not be followed to its end';

test.for(['menu-and-tool', 'stream-restart-text-and-warm-transfer', 'lost-by-watchdog', 'outbound-voicemail'])(
  '%s, stopped at any event, ends with no job open and with its after_call',
  async (name) => {
    const cuts = await cutsOf(name);
    expect(cuts.length).toBeGreaterThan(10);
    for (const cut of cuts) {
      const closed = closeCall(cut);
      const { state } = fold(closed.record);
      expect(state).toMatchObject({ phase: 'over', jobs: [], outcome: closed.outcome });
      expect(closed.outcome).toBe(fold(cut.record).state.outcome ?? 'terminated');
      expect(closed.work.actions.map(({ action }) => action.args.outcome)).toEqual([closed.outcome]);
    }
  },
);

test('staff are told of a tool that had not begun, was in flight, or had answered unheard', async () => {
  const told = (await cutsOf('menu-and-tool')).map((cut) => titlesOf(closeCall(cut)).join());
  expect(told.filter((title, index) => title !== told[index - 1])).toEqual([
    '',
    'save did not succeed after the call had moved on',
    'save may or may not have happened',
    'save succeeded after the call had moved on',
    '',
  ]);
});

test('a text that a busy worker turned away was not sent', () => {
  const text = { name: 'sendText', argument: { key: 'c1-j2', to: '+12025550142', text: 'Hello' }, at: 0 };
  const sent = toolsSent([
    { ...text, kind: 'activity_scheduled' },
    { ...text, kind: 'activity_closed', fault: { type: 'no_slot', message: 'Too many requests.' } },
  ]);
  expect(sent.get('c1-j2').result.status).toBe('not_started');
});

test("a transfer's second leg is hung up until it is bridged, and from then on nobody is", async () => {
  const legs = (await cutsOf('stream-restart-text-and-warm-transfer')).map(({ events }) => legsOf(events));
  const seen = legs.map(({ strays, bridgedBy }) => `${strays.length} ${bridgedBy ? 'bridged' : 'apart'}`);
  expect([...new Set(seen)]).toEqual(['0 apart', '1 apart', '0 bridged']);
  expect(legs[0].own).toEqual(expect.any(String));
});

describe("when today's step goes another way than the call did", async () => {
  const inTool = (await cutsOf('menu-and-tool')).find(({ events }) => events.some(isScheduled('runTool')));
  const action = { tool: 'save', args: {}, slots: {}, deadlineMs: 1, promisedBy: 'save' };
  const changes = {
    'other arguments': ({ record }) => Object.assign(record.start.plan.states.save.work.with, { more: 1 }),
    'no tool at all': ({ record }) => Object.assign(record.start.plan.states.save, { kind: 'say' }),
    'another state': ({ record }) => Object.assign(record.start.plan, { start: 'bye' }),
    'another digest': ({ record }) => Object.assign(record.journal[1], { reached: 'a.b.c' }),
    'a later engine': ({ record }) => Object.assign(record.start, { engine: 99 }),
    'no promise': () => {},
  };

  test.for(Object.entries(changes))('with %s, its promise is kept and the rest goes to staff', ([name, change]) => {
    const cut = structuredClone(inTool);
    const promise = { kind: 'child_requested', type: 'action', argument: { id: 'promised', action } };
    const held = name === 'no promise' ? ['promised'] : [];
    if (held.length > 0) cut.events.push(promise);
    change(cut);
    const closed = closeCall(cut);
    expect(closed).toMatchObject({ outcome: 'terminated', work: { held, actions: [] } });
    expect(titlesOf(closed)).toEqual([UNFOLLOWED]);
    expect(closed.work.entries[0].opening.details).toMatchObject({
      requests: [{ tool: 'save', status: 'unknown' }],
      after_call_not_run: ['closing'],
    });
  });
});
