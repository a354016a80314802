export const CALLEE = '+12025550150';

/** A line on which each key asks for one kind of work. Prompts are a word, since tests sit through them. */
export const ERRANDS = {
  'flow.yaml': `
riff: 1
name: errands
start: menu
tools:
  safe: { http: { method: POST, url: "{{ env.BACKEND }}/safe/{{ call.id }}" }, idempotent: true }
  once: { http: { method: POST, url: "{{ env.BACKEND }}/once/{{ call.id }}" } }
slots:
  broken: { initial: false }
defaults: { no_input_after: 5m }
after_call:
  - { if: slots.broken, do: safe, with: { day: "{{ range(5000) }}" } }
states:
  menu:
    choose: Menu.
    options:
      later: { key: 1, to: later }
      later_once: { key: 2, to: later_once }
      steps: { key: 3, to: steps }
      ring: { key: 4, to: ring }
      now: { key: 5, to: now }
      now_once: { key: 6, to: now_once }
      sleep: { key: 7, to: sleep }
      ask: { key: 8, to: ask }
      twice: { key: "#", to: twice }
      broken: { key: "*", to: promised, set: { broken: true } }
      stop: { key: 0, to: stop }
      bye: { key: 9, to: promised }
  later: { do: safe, defer: true, next: more, on_failure: sorry }
  later_once: { do: once, defer: true, next: more, on_failure: sorry }
  steps: { flow: ./steps.yaml, defer: true, next: more, on_failure: sorry }
  twice: { flow: ./twice.yaml, defer: true, next: promised, on_failure: sorry }
  ring:
    do: callback
    defer: true
    with: { to: "{{ call.from or '${CALLEE}' }}", flow: ./hello.yaml, attempts: 2, retry_after: 1h }
    next: more
    on_failure: sorry
  sleep: { do: wait, defer: true, with: { for: 30d }, next: more, on_failure: sorry }
  ask: { do: ask_staff, defer: true, deadline: 1s, with: { title: Hurry }, next: more, on_failure: sorry }
  now: { do: safe, deadline: 60s, next: more, on_failure: sorry }
  now_once: { do: once, deadline: 60s, next: more, on_failure: sorry }
  more:
    choose: More.
    options:
      again: { key: 5, to: now_once }
      stop: { key: 0, to: stop }
      bye: { key: 9, to: promised }
  promised: { end: promised }
  stop: { end: do_not_call }
  sorry: { end: sorry }
`,
  'steps.yaml': `
riff: 1
name: steps
start: first
tools:
  once: { http: { method: POST, url: "{{ env.BACKEND }}/once/{{ call.id }}" } }
states:
  first: { do: once, with: { step: first }, next: pause }
  pause: { do: wait, with: { for: 10ms }, next: approve }
  approve:
    do: ask_staff
    with: { title: "Approve?", choices: [approve, refuse] }
    next: last
  last: { do: once, with: { step: last, said: "{{ results.approve.note }}" }, next: finished }
  finished: { end: finished }
`,
  'twice.yaml': `
riff: 1
name: twice
start: first
tools:
  safe: { http: { method: POST, url: "{{ env.BACKEND }}/safe/{{ call.id }}" }, idempotent: true }
states:
  first: { do: safe, deadline: 3s, next: finished, on_failure: again }
  again: { do: safe, next: finished }
  finished: { end: finished }
`,
  'hello.yaml': `
riff: 1
name: hello
start: hello
states:
  hello: { end: greeted, say: Hello. }
`,
};
