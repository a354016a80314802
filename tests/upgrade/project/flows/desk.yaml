# Every deadline is a century away, so that the recorded work is still waiting whenever the test runs.
riff: 1
name: desk
start: menu
defaults: { no_input_after: 5m }
tools:
  note: { http: { method: POST, url: "{{ env.BACKEND }}/note" }, idempotent: true }
  slow: { http: { method: POST, url: "{{ env.BACKEND }}/slow" } }
after_call:
  - { do: note, with: { about: ended, call: "{{ call.id }}" } }
states:
  menu:
    choose: Menu.
    options:
      hours: { key: 1, aliases: [opening hours], to: hours }
      call_back: { key: 2, to: call_back }
      ask: { key: 3, to: ask }
      promise: { key: 4, to: promise }
      book: { key: 5, to: book }
      bye: { key: 9, to: bye }
  hours: { say: Nine to five., next: bye }
  call_back:
    do: callback
    defer: true
    deadline: 36500d
    with: { to: "+12025550150", flow: ../parts/hello.yaml, ring_for: 5s, retry_after: 36000d }
    next: menu
    on_failure: sorry
  ask: { flow: ../parts/approval.yaml, defer: true, deadline: 36500d, next: menu, on_failure: sorry }
  promise:
    { do: note, defer: true, with: { about: promised, call: "{{ call.id }}" }, next: promised, on_failure: sorry }
  promised: { say: Promised., next: menu }
  book: { do: slow, deadline: 30s, next: menu, on_failure: sorry }
  bye: { end: completed }
  sorry: { end: sorry }
