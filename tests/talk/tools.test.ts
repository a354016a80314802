import { afterAll, beforeEach, describe, expect, test } from 'vitest';
import { fold } from '../../engine/protocol/fold.js';
import { step } from '../../engine/step.js';
import { startBackend } from '../support/backend.js';
import { BAKERY, converse, playbookOf } from '../support/conversations.js';

const backend = await startBackend();
afterAll(backend.stop);
beforeEach(() => {
  backend.requests.length = 0;
  backend.answer = () => [200, { id: 7 }];
});

const env = { SHOP_URL: backend.url };
const ORDER = { slots: { name: 'Dana', loaf: 'rye' }, advance: 'order.place' };
const paths = () => backend.requests.map(({ url }) => url);
const tool = (id, keys = '') => `  - { id: ${id}, url: "{{ env.SHOP_URL }}/${id}", store_response_as: ${id}, ${keys} }`;

test('an order is placed at the host from the environment, and its token enters no record', async () => {
  backend.answer = ({ headers }) => [200, { echoed: headers.authorization }];
  const call = await converse(BAKERY, ['say:a rye for Dana'], { verdicts: [ORDER], env });
  expect(call).toMatchObject({
    outcome: 'ordered',
    path: ['order.hello', 'order.take', 'order.place', 'order.thanks'],
  });
  expect(call.spoken.slice(2)).toEqual(['Your rye is ordered, Dana.', 'Thank you.']);
  expect(backend.requests).toMatchObject([
    {
      method: 'POST',
      url: '/orders',
      json: { name: 'Dana', loaf: 'rye', count: 1 },
      headers: { authorization: 'Bearer oven-door-code' },
    },
  ]);
  expect(JSON.stringify([call.record, call.events])).not.toContain('oven-door-code');
});

test('a 500 is retried as often as the pipeline says, claims nothing, and takes the retry path', async () => {
  backend.answer = () => (backend.requests.length <= 2 ? [500, { why: 'oven' }] : [200, {}]);
  const call = await converse(BAKERY, ['say:a rye for Dana', 'say:try once more'], { verdicts: [ORDER, ORDER], env });
  expect(call.path.slice(2)).toEqual(['order.place', 'order.take', 'order.place', 'order.thanks']);
  expect(call.spoken.slice(1)).toEqual(['Reply 1?', 'Reply 2?', 'Your rye is ordered, Dana.', 'Thank you.']);
  expect(call.talked[1].system).toContain('Apologise for the failure.');
  expect([backend.requests.length, call.slots.error_context]).toEqual([3, 'place:create']);
});

test('a write that timed out is not sent again, whatever the pipeline says', async () => {
  backend.answer = () => undefined;
  const call = await converse(BAKERY.replace('    method: POST', '    method: POST\n    timeout: 1.5'), ['say:a rye'], {
    verdicts: [ORDER],
    env,
  });
  expect([paths(), call.path.at(-1)]).toEqual([['/orders'], 'order.take']);
  expect(call.talked.at(-1).system).toContain('could not confirm');
});

test.each([502, 504])('nor is one that got a %i from a proxy, since the backend may have acted', async (status) => {
  backend.answer = () => [status];
  const call = await converse(BAKERY, ['say:a rye'], { verdicts: [ORDER], env });
  expect(paths()).toEqual(['/orders']);
  expect(call.talked.at(-1).system).toContain('could not confirm');
});

describe('a value that a tool has written', () => {
  const more = (rules = '') =>
    BAKERY.replace('to: order.thanks }]', 'to: order.more }]').replace(
      '      - { id: thanks',
      `      - { id: more, guidance: Anything else?, advance_when: [{ when: done, to: order.thanks }${rules}] }\n$&`,
    );
  const AGAIN = ', { when: they want another, to: order.place }';
  const change = (flow, advance = null) =>
    converse(flow, ['say:a rye for Dana', 'say:make it spelt'], {
      verdicts: [ORDER, { slots: { loaf: 'spelt' }, advance }],
      env,
    });

  test.each([
    ['with no way back to the tool', more()],
    ['while the call stays where it is', more(AGAIN)],
  ])('is not changed %s, and the caller is told so', async (_title, flow) => {
    const call = await change(flow);
    expect([call.slots.loaf, paths()]).toEqual(['rye', ['/orders']]);
    expect(call.talked.at(-1).system).toContain('cannot be changed here');
  });

  test('is not changed on the way to the goodbye', async () => {
    expect((await change(more(AGAIN), 'order.thanks')).slots.loaf).toBe('rye');
  });

  test('is changed if the call goes back to send the new one', async () => {
    await change(more(AGAIN), 'order.place');
    expect(backend.requests.map(({ json }) => json.loaf)).toEqual(['rye', 'spelt']);
  });

  test('is changed if the tool only read', async () => {
    expect(
      (await change(more().replace('method: POST', 'method: GET').replace('/orders"', '/orders?{{ slots.loaf }}"')))
        .slots.loaf,
    ).toBe('spelt');
  });
});

test('a condition and a failing pipeline do not chase each other', async () => {
  backend.answer = () => [500];
  const flow = BAKERY.replace('when: the order is complete', 'judge: expr, when: slots.name');
  const call = await converse(flow, ['say:a rye for Dana'], { verdicts: [{ slots: ORDER.slots }], env });
  expect([backend.requests.length, call.path.at(-1)]).toEqual([2, 'order.take']);
});

test('RIFF_PLAYBOOK_ORIGIN redirects an address that is written out', async () => {
  const flow = playbookOf('  - { id: a, on_enter: [t] }', 'tools: [{ id: t, url: "http://127.0.0.1:9/v1/t?x=1" }]');
  await converse(flow, [], { env: { RIFF_PLAYBOOK_ORIGIN: backend.url } });
  expect(paths()).toEqual(['/v1/t?x=1']);
});

test('a 401 refreshes the token, which is sealed, and replays the step once', async () => {
  backend.answer = ({ url, headers }) =>
    url === '/login'
      ? [200, { auth: { token: 'fresh-token' } }]
      : headers.authorization === 'Bearer fresh-token'
        ? [200, { rows: [{ id: 4 }] }]
        : [401];
  const flow = playbookOf(
    '  - { id: a, pipeline: p, advance_when: [{ judge: expr, when: "pipeline.ok and env.TOKEN", to: main.done, requires: [row] }] }',
    `tools:
${tool('login', 'env_updates: { TOKEN: auth.token }')}
${tool('look', 'headers: { Authorization: "Bearer {{ env.TOKEN }}" }, slot_updates: { row: rows.0.id, gone: no.such }')}
pipelines: [{ id: p, steps: [{ tool: look }] }]
middleware: { refresh_with: login }`,
  );
  const call = await converse(flow, [], { env });
  expect([paths(), call.outcome, call.slots]).toEqual([['/look', '/login', '/look'], 'done', { row: 4 }]);
  expect(JSON.stringify([call.record, call.events])).not.toContain('fresh-token');
});

test('a status has its own route, and the body of the failure can be spoken', async () => {
  backend.answer = () => [409, { free: ['ten', 'noon'] }];
  const flow = playbookOf(
    `
  - { id: a, pipeline: p, say_verbatim: Booked., on_failure: main.done }
  - { id: taken, terminal: true, outcome: taken, say_verbatim: "Try {{ views.first_free }}, status {{ results.hold.status }}." }`,
    `views: { first_free: first(results.hold.data.free) }
tools:\n${tool('hold')}\n${tool('pay')}
pipelines: [{ id: p, steps: [{ tool: hold, on: { http_409: main.taken, failed: { retry: 3 } } }, { tool: pay }] }]`,
  );
  const call = await converse(flow, [], { env });
  expect([paths(), call.spoken]).toEqual([['/hold'], ['Try ten, status 409.']]);
});

test('on_enter runs in order, skips by when and run_once, never routes, and also runs at a terminal', async () => {
  backend.answer = ({ url }) => (url === '/once' ? [500] : [200, 'plain words']);
  const flow = playbookOf(
    `
  - { id: a, on_enter: [once, never, last], advance_when: [{ judge: expr, when: "results.last.data.text == 'plain words'", to: main.b }] }
  - { id: b, terminal: true, outcome: b, on_enter: [once, last], guidance: Say goodbye. }`,
    `tools:\n${tool('once', 'run_once: true')}\n${tool('never', 'when: results.once.ok')}\n${tool('last')}`,
  );
  const call = await converse(flow, [], { env });
  expect([paths(), call.outcome, call.spoken]).toEqual([['/once', '/last', '/last'], 'b', ['Reply 1?']]);
});

test("a caller's words stay text in an address and in a whole-body template", async () => {
  const flow = playbookOf(
    '  - { id: a, slots: { name: { required: true } }, pipeline: p, say_verbatim: Sent., advance_when: [{ judge: expr, when: pipeline.ok, to: main.done }] }',
    `tools:
  - id: send
    method: POST
    tier: irreversible
    url: "{{ env.SHOP_URL }}/to/{{ slots.name }}"
    body: { _template: '{"name": "{{ slots.name | trim }}", "again": {{ slots.name | tojson }}, "n": {{ 1 + 1 }}}' }
pipelines: [{ id: p, steps: [{ tool: send }] }]`,
  );
  const name = '../x", "admin": "1';
  const call = await converse(flow, ['say:my odd name'], { verdicts: [{ slots: { name } }], env });
  expect(backend.requests).toMatchObject([{ url: `/to/${encodeURIComponent(name)}` }]);
  expect(backend.requests[0].json).toEqual({ name, again: name, n: 2 });
  expect(call.spoken).toEqual(['Reply 1?', 'Sent.', 'Done.']);
});

test('a resolve_from slot takes only an id from its list, and is read back by name', async () => {
  backend.answer = () => [200, { items: [{ id: 'b1', name: 'Quay Street' }] }];
  const flow = playbookOf(
    '  - { id: a, on_enter: [shops], slots: { shop: { gate: hard, resolve_from: { result: shops } } } }',
    `tools:\n${tool('shops')}`,
  );
  const verdicts = [{ slots: { shop: 'b9' } }, { slots: { shop: 'b1' } }];
  const call = await converse(flow, ['say:the other one', 'say:the quay one', 'say:yes'], { verdicts, env });
  expect(call.slots).toEqual({ shop: 'b1' });
  expect(call.spoken).toContain('For the shop, I have Quay Street.');
});

test('coming back from a detour reads again, but does not write the same thing twice', async () => {
  const flow = playbookOf(
    '  - { id: a, on_enter: [read, write] }\n  - { id: faq }',
    `tools:\n${tool('read')}\n${tool('write', 'method: POST')}\ninterrupts: [{ id: faq, when: asks, to: main.faq, resume: true }]`,
  );
  await converse(flow, ['say:a question', 'say:thanks a lot'], { verdicts: [{ interrupt: 'faq' }], env });
  expect(paths()).toEqual(['/read', '/write', '/read']);
});

test("an event runs its handler's pipeline, which can move the call", async () => {
  const flow = playbookOf(
    '  - { id: a }',
    `tools:\n${tool('check')}
pipelines: [{ id: p, steps: [{ tool: check, on: { ok: main.done } }] }]
handlers: [{ id: h, on: webhook.paid, pipeline: p }]`,
  );
  const { record, plan } = await converse(flow, []);
  let { state } = fold({ ...record, journal: record.journal.filter(({ type }) => type !== 'hangup') });
  const apply = (body) => {
    const result = step(plan, state, { ...body, seq: state.seq + 1, at: state.now });
    state = result.state;
    return result.events;
  };
  expect(apply({ type: 'command', command: { action: 'event', name: 'webhook.other' } }).at(-1).code).toBe(
    'event_refused',
  );
  apply({ type: 'command', command: { action: 'event', name: 'webhook.paid' } });
  expect(state.jobs).toMatchObject([{ tool: 'check' }]);
  apply({ type: 'result', job: state.jobs[0].id, result: { status: 'ok', value: { status: 200, data: {} } } });
  expect(state.outcome).toBe('done');
});

test('the lost property desk answers a question, reads the number back and files the report', async () => {
  const verdicts = [
    { slots: { item: 'a green umbrella' }, interrupt: 'question' },
    { slots: {} },
    { slots: { travel_date: 'yesterday' } },
    { slots: { name: 'Test Caller', phone_number: '2 0 2 5 5 5 0 1 4 2' } },
  ];
  const steps = [
    'say:a green umbrella, and when are you open',
    'say:fine by me',
    'say:yesterday',
    'say:my details',
    'say:yes',
  ];
  const call = await converse('flows/lost-property', steps, { verdicts });
  expect(call).toMatchObject({ outcome: 'reported', slots: { item: 'a green umbrella', travel_date: '2026-05-31' } });
  expect(call.spoken.join(' ')).toMatch(/I have 2 0 2 5 5 5 0 1 4 2\..*Its reference is \d \d/);
  expect(call.talked.filter(({ system }) => system.includes('North Pier'))).toHaveLength(1);
});

test('an unset variable is blank in a query, and fails the tool in a path', async () => {
  const tools = `tools:
  - { id: query, url: "{{ env.SHOP_URL }}/loaves?branch={{ env.BRANCH }}" }
  - { id: path, url: "{{ env.SHOP_URL }}/{{ env.BRANCH }}/loaves" }`;
  const call = await converse(playbookOf('  - { id: start, on_enter: [query, path] }', tools), [], { env });
  expect(paths()).toEqual(['/loaves?branch=']);
  expect(call.eventsOf('tool_result').at(-1).error).toContain('BRANCH is not set');
});

test("a name and password in the url are sent as Basic authentication, as a flow's are", async () => {
  const withLogin = { SHOP_URL: backend.url.replace('//', '//dana:rye@') };
  const playbook = BAKERY.replace(/ +headers:.*\n/, '');
  expect((await converse(playbook, ['say:a rye for Dana'], { verdicts: [ORDER], env: withLogin })).outcome).toBe(
    'ordered',
  );
  expect(backend.requests[0].headers.authorization).toBe(`Basic ${btoa('dana:rye')}`);
});
