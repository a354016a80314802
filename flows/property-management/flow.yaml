# yaml-language-server: $schema=../../flow.schema.json
# A repairs line for tenants. The sample tenants are unit 101 (+12025550142) and unit 202 (+12025550143).
# In riff.yaml, config.property.emergency_number is where emergencies go, and
# config.property.always_open lets you try the daytime menu at any hour.
riff: 1
name: property-management
start: greeting
timezone: America/New_York
hours:
  mon: ["08:00-18:00"]
  tue: ["08:00-18:00"]
  wed: ["08:00-18:00"]
  thu: ["08:00-18:00"]
  fri: ["08:00-18:00"]
  sat: ["09:00-13:00"]

tools:
  create_request: { module: ./tools.ts }
  list_requests: { module: ./tools.ts }
  get_request: { module: ./tools.ts }
  add_note: { module: ./tools.ts }
  leave_message: { module: ./tools.ts }

interrupts:
  emergency:
    key: 0
    aliases: [gas leak, fire, flood, flooding]
    examples: [I smell gas, water is pouring through the ceiling, there is smoke in my apartment]
    to: emergency
  goodbye: { key: 9, aliases: [bye, that's all], to: sign_off }
  repeat: { key: "*", aliases: [say that again], repeat: true }

defaults: { no_input_after: 6s, attempts: 3, on_give_up: sign_off }

# A message is a promise, so it goes in front of staff even if the caller hangs up straight after leaving it.
after_call:
  - if: slots.message is not none
    do: ask_staff
    with:
      title: A tenant left a message
      details: "{{ slots.message }} Call back on {{ slots.callback_number or call.from or 'a number that was not given' }}."
      choices: [done]

states:
  greeting:
    say: This is the repairs line. For an emergency, press 0 at any time.
    next:
      - { if: call.open or config.property.always_open, to: verify }
      - { to: closed }

  verify:
    flow: ./verify.yaml
    exits: { known: menu, unknown: take_message, unavailable: unavailable }

  menu:
    choose: Press or say 1 for a new request, 2 for your open requests, or 3 to look one up by its number.
    options:
      new_request: { key: 1, aliases: [report a problem, new repair], examples: [something is broken], to: describe }
      open_requests: { key: 2, aliases: [my requests, list, status], examples: [how is my repair going], to: list }
      look_up: { key: 3, aliases: [request number, by number], to: ask_number }

  describe:
    fresh: true
    collect:
      description: { type: text, ask: "In a few words, what needs fixing?", confirm: true }
    next: create

  create:
    do: create_request
    with: { unit: "{{ slots.unit }}", description: "{{ slots.description }}" }
    deadline: 5s
    next: created
    on_failure: unavailable

  created:
    say: "That is filed. Your request number is {{ results.create.id | as_digits }}."
    next: menu

  list:
    do: list_requests
    with: { unit: "{{ slots.unit }}" }
    deadline: 5s
    next: pick
    on_failure: unavailable

  pick:
    choose: Which request would you like?
    from: results.list
    label: "{{ item.description }}"
    item_prompt: "Press {{ key }} for {{ item.description }}."
    into: picked
    page_size: 5
    options:
      go_back: { aliases: [main menu, none of them], to: menu }
    next: [{ to: fetch, set: { request_number: "{{ slots.picked.id | string }}" } }]
    on_empty: none_open

  none_open:
    say: You have no open requests.
    next: menu

  ask_number:
    fresh: true
    collect:
      request_number: { type: digits, min_length: 3, max_length: 7, ask: "Enter the request number, then press pound." }
    next: fetch

  fetch:
    do: get_request
    with: { unit: "{{ slots.unit }}", id: "{{ slots.request_number }}" }
    deadline: 5s
    next:
      - { if: results.fetch, to: read }
      - { to: not_found }
    on_failure: unavailable

  not_found:
    say: Your unit has no request with that number.
    next: menu

  read:
    say: >-
      Request {{ results.fetch.id | as_digits }} is {{ results.fetch.status }}.
      It says: {{ results.fetch.description }}.
      {% for note in results.fetch.notes[-3:] %}Update: {{ note }}. {% endfor %}
    next: request_menu

  request_menu:
    choose: Press or say 1 to add an update, or 2 to go back.
    options:
      update: { key: 1, aliases: [add an update, add a note], to: ask_note }
      go_back: { key: 2, aliases: [main menu], to: menu }

  ask_note:
    fresh: true
    collect:
      note: { type: text, ask: "What should I add?" }
    next: update

  update:
    do: add_note
    with: { unit: "{{ slots.unit }}", id: "{{ results.fetch.id }}", note: "{{ slots.note }}" }
    deadline: 5s
    next:
      - { if: results.update, to: updated }
      - { to: not_found }
    on_failure: unavailable

  updated:
    say: Your update is saved.
    next: menu

  emergency:
    say: If anyone is in danger, hang up and call 9 1 1. I am connecting you to the person on call.
    barge_in: false
    next: connect

  connect:
    do: transfer
    with: { to: "{{ config.property.emergency_number or '+12025550199' }}", ring_for: 25s }
    on_failure: nobody_on_call

  nobody_on_call:
    say: I could not reach the person on call.
    barge_in: false
    next: take_message

  closed:
    say: The office is closed.
    next: take_message

  unavailable:
    say: The repair records are not available right now.
    next: take_message

  take_message:
    collect:
      message:
        {
          type: text,
          ask: "Please say your unit and your message, and the office will call you back.",
          end_silence: 1500ms,
        }
      callback_number:
        type: phone
        ask: What number should we call?
        offer: { value: "{{ call.from }}", ask: "Should we call the number that you are calling from?" }
        confirm: true
    next: save_message

  save_message:
    do: leave_message
    defer: true
    with: { phone: "{{ slots.callback_number }}", text: "{{ slots.message }}" }
    next: message_taken
    on_failure: call_later

  message_taken: { end: message_taken, say: The office has your message. Goodbye. }
  call_later: { end: failed, say: Please call again later. Goodbye. }
  sign_off: { end: completed, say: Goodbye. }
