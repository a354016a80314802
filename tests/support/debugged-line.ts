import { ScriptedCall } from './scripted-call.js';

/** A menu with a slow tool and two loops, for the debugger to find. */
export const LINE = `
start: greeting
tools: { save: { http: { method: POST, url: "http://127.0.0.1:1/save" } } }
states:
  greeting: { say: Hello., next: menu }
  menu:
    choose: Pick.
    options:
      news: { key: 1, to: briefing, set: { topic: news } }
      weather: { key: 2, to: briefing, set: { topic: weather } }
      save: { key: 3, to: save }
      ping: { key: 4, to: ping }
      code: { key: 5, to: code }
      stop: { key: 9, to: done }
  briefing: { say: "Here is the {{ slots.topic }}.", next: menu }
  save: { do: save, deadline: 8s, next: menu, on_failure: menu }
  ping: { say: Ping., next: pong }
  pong: { say: Pong., next: [{ if: "visits.pong < 4", to: ping }, { to: menu }] }
  code: { fresh: true, collect: { code: { type: digits, length: 2, ask: "Code?" } }, next: wrong }
  wrong: { say: That is wrong., next: [{ if: "visits.wrong < 9", to: code }, { to: menu }] }
  done: { end: completed, say: Bye. }
`;

/** News twice, the weather, a quick tool, a silence, and goodbye. */
export function healthyCall(): ScriptedCall {
  const call = new ScriptedCall(LINE).listen();
  for (const key of '112') call.wait(700).press(key).wait(20).listen();
  return call.press('3').wait(200).result().silence().listen().say('stop').listen().hangUp('riff');
}
