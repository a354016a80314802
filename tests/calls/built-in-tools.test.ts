import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { dialPolicyOf } from '../../adapters/carriers/config.js';
import { CARRIERS } from '../../cli/carriers.js';
import { BUILT_IN_NAMES, runsIn } from '../../engine/tools/built-ins.js';
import { simulate } from '../../simulator/simulate.js';
import { OUR_NUMBER, startTelnyx } from '../stand-ins/telnyx.js';
import { startBackend } from '../support/backend.js';
import { eventually } from '../support/eventually.js';
import { compileText, planFrom } from '../support/plans.js';
import { startStack } from '../support/stack.js';

const [BUSY, ABROAD] = ['+12025550150', '+442079460000'];
const BACK = { 'back.yaml': 'riff: 1\nname: back\nstart: a\nstates: { a: { end: done, say: Hello. } }' };
const ring = (more) => ({ to: BUSY, flow: './back.yaml', attempts: 1, ...more });

/** A tool, its arguments, what `riff check` makes of them, and what running them gives: a failure's code, or a result. */
const CASES = [
  ['transfer', { to: BUSY }, 'fine', 'busy'],
  ['transfer', { to: '(202) 555-0150', ring_for: '5s', accept_key: 1 }, 'fine', 'busy'],
  ['transfer', { to: 'sip:desk@pbx' }, 'error', 'refused'],
  ['transfer', { to: '204' }, 'error', 'refused'],
  ['transfer', { to: 2025550150 }, 'error', 'bad_input'],
  ['transfer', { to: ABROAD }, 'warning', 'refused'],
  ['transfer', { to: BUSY, ring_for: 20 }, 'error', 'bad_input'],
  ['transfer', { to: BUSY, accept_key: 12 }, 'error', 'bad_input'],
  ['transfer', { to: BUSY, announce: ['a list'] }, 'error', 'bad_input'],
  ['sms', { to: BUSY, text: 42 }, 'fine', 'ok'],
  ['sms', { to: '204', text: 'Hello' }, 'error', 'refused'],
  ['sms', { to: ABROAD, text: 'Hello' }, 'warning', 'refused'],
  ['sms', { to: BUSY, text: ' ' }, 'error', 'bad_input'],
  ['sms', { to: BUSY, text: true }, 'error', 'bad_input'],
  ['sms', { to: BUSY, text: 'x'.repeat(1531) }, 'error', 'bad_input'],
  ['callback', ring({ to: '202 555 0150' }), 'fine', 'busy'],
  ['callback', ring({ to: ABROAD }), 'warning', 'failed'],
  ['callback', ring({ to: 'sip:desk@pbx' }), 'error', 'bad_input'],
  ['callback', ring({ timezone: 'Central' }), 'error', 'bad_input'],
  ['callback', ring({ attempts: 21 }), 'error', 'bad_input'],
  ['callback', ring({ within_hours: { mon: '9:00-5:00' } }), 'error', 'bad_input'],
  ['wait', { for: '10ms' }, 'fine', 'ok'],
  ['wait', { until: 'soon' }, 'error', 'bad_input'],
  ['wait', { until: '2031-02-30' }, 'error', 'bad_input'],
  ['wait', {}, 'error', 'bad_input'],
  ['ask_staff', { title: 'Refund?', details: null }, 'fine', 'deadline'],
  ['ask_staff', { title: ' ' }, 'error', 'bad_input'],
  ['ask_staff', { title: 'Refund?', choices: ['yes', ''] }, 'error', 'bad_input'],
].map(([tool, args, check, result], index) => ({ tool, args, check, result, state: `case${index}` }));

const PROJECT = { numbers: { [OUR_NUMBER]: 'line' }, telnyx: { countries: ['US'] } };
const dialPolicy = dialPolicyOf(CARRIERS, PROJECT);
const casesIn = (place) => CASES.filter(({ tool }) => runsIn(place, tool));

/** Runs each case in turn with its arguments hidden from `riff check` in a slot, and then reports what came of them. */
function flowOf(place, more) {
  const states = casesIn(place).map(({ tool, args, state }, index, all) => {
    const hidden = Object.keys(tool === 'wait' && !args.for ? { until: null } : args).map((key) => [
      key,
      key === 'flow' ? args.flow : `{{ slots.cases.${state}.${key} }}`,
    ]);
    const next = all[index + 1]?.state ?? 'report';
    const deadline = tool === 'ask_staff' ? '1s' : '1m';
    return [state, { do: tool, with: Object.fromEntries(hidden), deadline, next, on_failure: next }];
  });
  const report = { do: 'report', with: { place, errors: '{{ errors }}', results: '{{ results }}' }, next: 'done' };
  return JSON.stringify({
    riff: 1,
    name: place === 'call' ? 'line' : 'later',
    start: states[0][0],
    slots: { cases: { initial: Object.fromEntries(CASES.map(({ state, args }) => [state, args])) } },
    tools: { report: { http: { url: '{{ env.REPORT_URL }}/report' } } },
    states: { ...Object.fromEntries(states), report, done: { end: 'done' } },
    ...more,
  });
}

const FILES = {
  ...BACK,
  'flow.yaml': flowOf('call', { after_call: [{ flow: './later.yaml' }] }),
  'later.yaml': flowOf('action'),
};

test('every built-in tool has cases', () => {
  expect(new Set(CASES.map(({ tool }) => tool))).toEqual(new Set(BUILT_IN_NAMES));
});

test.each(CASES)('riff check finds $tool with $args $check', ({ tool, args, check }) => {
  const states = { a: { do: tool, with: args, next: 'z', on_failure: 'z' }, z: { end: 'done' } };
  const { problems } = compileText(JSON.stringify({ riff: 1, name: 'one', start: 'a', states }), BACK, { dialPolicy });
  expect(problems.map(({ severity }) => severity)).toEqual(check === 'fine' ? [] : [check]);
});

describe('the simulator and a worker give the same result', () => {
  let [stack, telnyx, backend] = [];
  const simulated = [];

  beforeAll(async () => {
    [telnyx, backend] = await Promise.all([startTelnyx(), startBackend()]);
    const inFolder = Object.entries(FILES).map(([name, text]) => [`line/${name}`, text]);
    const files = {
      ...Object.fromEntries(inFolder),
      'riff.yaml': JSON.stringify({ ...PROJECT, telnyx: telnyx.config }),
    };
    stack = await startStack({ files, env: { ...telnyx.env, REPORT_URL: backend.url }, keysOnly: true });
    telnyx.sendTo(stack.url);
    telnyx.whenDialled(BUSY, ...Array(CASES.length).fill('busy'));
    telnyx.callIn();

    function tool({ args }) {
      simulated.push(args);
      return { status: 'ok', value: null };
    }
    const plan = planFrom(FILES['flow.yaml'], FILES);
    await simulate({ plan, now: Date.now(), dialPolicy, actions: true, world: { tool, callee: () => 'busy' } });
    await eventually(() => expect(backend.requests).toHaveLength(2));
  });
  afterAll(async () => {
    await telnyx?.stop();
    await stack?.stop();
    await backend?.stop();
  });

  const inBothPlaces = ['call', 'action'].flatMap((place) => casesIn(place).map((each) => ({ ...each, place })));
  test.each(inBothPlaces)('in the $place for $tool with $args: $result', ({ place, state, result }) => {
    const [inSimulator, onWorker] = [simulated, backend.requests.map(({ json }) => json)].map((reports) => {
      const { errors, results } = reports.find((report) => report.place === place);
      return errors[state] ?? { code: state in results && (results[state]?.outcome ?? 'ok') };
    });
    expect(inSimulator).toEqual(onWorker);
    expect(onWorker.code).toBe(result);
  });
});
