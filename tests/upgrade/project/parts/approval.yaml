riff: 1
name: approval
start: ask
tools:
  note: { http: { method: POST, url: "{{ env.BACKEND }}/note" }, idempotent: true }
states:
  ask: { do: ask_staff, deadline: 36000d, with: { title: "Approve?", choices: [approve, refuse] }, next: tell }
  tell: { do: note, with: { about: "{{ results.ask.choice }}", call: "{{ call.id }}" }, next: finished }
  finished: { end: finished }
