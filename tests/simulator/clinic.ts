import { STAND_INS } from '../../simulator/faults/stand-ins.js';
import { simulate } from '../../simulator/simulate.js';
import { parseStep } from '../../simulator/steps.js';
import { planFrom } from '../support/plans.js';
import { WIRES } from '../support/wires.js';

export const CLINIC = `
riff: 1
name: clinic
start: menu
timezone: America/Chicago
tools: { look_up: { http: { method: GET, url: "http://127.0.0.1:1/results" } } }
slots:
  free:
    initial:
      - { day: Tuesday, start: "2027-03-09T09:00" }
      - { day: Wednesday, start: "2027-03-10T15:00" }
      - { day: Thursday, start: "2027-03-11T14:00" }
interrupts:
  emergency: { aliases: [chest pain, "I can't breathe"], examples: [he has collapsed], to: emergency, urgent: true }
  person: { key: 0, aliases: [operator], to: desk }
  back: { key: "*", aliases: [main menu], to: menu }
states:
  menu:
    choose: Clinic. How can I help?
    options:
      appointment: { key: 1, to: born }
      message: { key: 2, to: message }
      times: { key: 3, to: times }
      notice: { key: 4, to: notice }
      code: { key: 5, to: code }
      pay: { key: 6, to: amount }
      more: { key: 7, to: more }
      results: { key: 8, to: look_up }
      chat: { key: 9, to: chat }
  more:
    choose: Press 1 for opening hours, 7 for directions, or pound to finish.
    options:
      hours: { key: 1, to: bye }
      directions: { key: 7, to: directions }
      finish: { key: "#", to: finished }
  born:
    collect: { born: { type: date, range: past, ask: "What is your date of birth?" } }
    interrupts: false
    next: bye
  message: { collect: { message: { type: text, ask: Leave your message. } }, next: bye }
  times:
    choose: I have these times.
    from: slots.free
    label: "{{ item.day }} at {{ item.start | as_time }}"
    into: visit
    next: bye
  notice: { say: Calls are recorded. We keep each recording for thirty days and then delete it., barge_in: false, next: menu }
  code: { collect: { code: { type: digits, length: 6, ask: "What is your code?" } }, next: more }
  amount: { collect: { amount: { type: number, max: 5000, confirm: true, ask: "How much?" } }, next: card }
  card: { collect: { card: { type: digits, length: 16, sensitive: true, ask: "What is the card number?" } }, next: bye }
  look_up: { do: look_up, next: tell, on_failure: sorry }
  tell: { say: Your results are normal., next: menu }
  sorry: { say: Our records cannot be reached just now., next: menu }
  chat:
    guidance: Find out why they are calling.
    collect: { reason: { type: text } }
    next: [{ judge: The reason is known., to: bye }]
  desk: { do: transfer, with: { to: "+13125550111", ring_for: 20s }, on_failure: bye }
  directions: { end: directions, say: We are behind the library. }
  emergency: { say: Hang up and dial 9 1 1. Do not drive yourself to the hospital., next: advised }
  advised: { end: emergency }
  finished: { end: finished }
  bye: { end: completed, say: Thank you for calling. Goodbye. }
`;

export const clinicOf = (flow = CLINIC) => planFrom(flow, {}, { models: { director: 'director', talker: 'talker' } });

const clinic = clinicOf();

/** Tools take four seconds, nobody answers a transfer, and the Director is down. */
export const WORLD = {
  tool: () => ({ status: 'ok', value: {}, tookMs: 4000 }),
  callee: () => 'no_answer',
  talk: STAND_INS.talk,
};

/** Steps are joined by semicolons. */
export async function callClinic(steps: string, { plan = clinic, world = {}, wire = 'browser' } = {}) {
  const caller = steps.split(';').map(parseStep);
  const now = Date.UTC(2027, 2, 2, 15);
  const call = await simulate({ plan, caller, now, wire: WIRES[wire], world: { ...WORLD, ...world } });
  const eventsOf = (type) => call.events.filter((event) => event.type === type);
  return {
    ...call,
    ...call.summary,
    route: call.summary.path.join(' '),
    said: call.summary.spoken.join(' '),
    eventsOf,
  };
}
