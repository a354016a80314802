import { once } from 'node:events';
import express from 'express';
import { queryRecord } from '../../adapters/temporal/call-runs.js';
import { fold } from '../../engine/protocol/fold.js';
import { eventually } from '../support/calls.js';

export const NUMBERS = { staff: '+12025550111', abroad: '+442079460000' };

/** Prompts are a word or two, since every test sits through them. */
export const DESK = `
riff: 1
name: desk
start: greeting
tools:
  save: { http: { method: POST, url: "{{ env.BACKEND_URL }}/save" }, idempotent: true }
  closing: { http: { method: POST, url: "{{ env.BACKEND_URL }}/closing" }, idempotent: true }
slots:
  target: { input: true, initial: "${NUMBERS.staff}" }
on_machine: message
interrupts: { back: { key: "*", to: menu } }
defaults: { no_input_after: 2m }
after_call:
  - { do: closing, with: { call: "{{ call.id }}", outcome: "{{ outcome }}" } }
states:
  greeting: { say: Hi., next: menu }
  menu:
    choose: Menu.
    options:
      hours: { key: 1, to: hours }
      secret: { key: 2, to: secret }
      save: { key: 3, to: save }
      broken: { key: 4, to: broken }
      abroad: { key: 5, to: cold, set: { target: "${NUMBERS.abroad}" } }
      cold: { key: 6, to: cold }
      warm: { key: 7, to: warm }
      text: { key: 8, to: text }
      goodbye: { key: 9, to: bye }
  hours: { say: Nine., next: menu }
  secret:
    collect: { pin: { type: digits, length: 4, sensitive: true, ask: Pin. } }
    next: save
  save:
    do: save
    with: { call: "{{ call.id }}", pin: "{{ slots.pin }}" }
    deadline: 60s
    next: done
    on_failure: sorry
  broken: { say: "{{ range(slots.target | length * 1000) }}", next: menu }
  cold: { do: transfer, with: { to: "{{ slots.target }}" }, on_failure: sorry }
  warm:
    do: transfer
    with: { to: "{{ slots.target }}", announce: A caller for you., accept_key: "#" }
    on_failure: sorry
  text:
    do: sms
    with: { to: "{{ slots.target }}", text: "Call {{ call.id }}" }
    deadline: 60s
    next: done
    on_failure: sorry
  done: { say: Done., next: menu }
  sorry: { say: Sorry., next: menu }
  message: { end: left_message, say: Call us. }
  bye: { end: completed, say: Bye. }
`;

/** The service behind the desk's tools. */
export async function startBackend() {
  const requests = [];
  const server = express()
    .use(express.json())
    .post('/:tool', ({ params, body, headers }, response) => {
      // The tools are declared idempotent, and on a busy machine an attempt may be made again under its key.
      const key = headers['idempotency-key'];
      if (!key || !requests.some((request) => request.key === key)) requests.push({ key, tool: params.tool, ...body });
      response.json({ ok: true });
    })
    .listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    env: { BACKEND_URL: `http://127.0.0.1:${server.address().port}` },
    requestsOf: (tool: string, call: string) =>
      requests.filter((request) => request.tool === tool && request.call === call),
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
}

/** Resolves once the workflow has recorded that the menu began, or began again, this many times. A phone has no screen to tell. */
export const reachedMenu = ({ client }, id: string, times: number) =>
  eventually(async () => {
    const record = await queryRecord(client, `call-${id}`);
    const menu = fold(record).events.filter(
      ({ type, to, visit_id }) =>
        (type === 'transition_committed' && to === 'menu') ||
        (type === 'line_attached' && visit_id.startsWith('menu#')),
    ).length;
    if (menu < times) throw new Error(`The menu was reached ${menu} times: ${JSON.stringify(record.journal)}`);
  });

export async function pressAtMenu(stack, leg, id: string, times: number, key: string) {
  await reachedMenu(stack, id, times);
  leg.press(key);
}
