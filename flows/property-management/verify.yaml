# yaml-language-server: $schema=../../flow.schema.json
# Finds out which unit is calling: by the caller's number, else by a code texted to the unit's phone.
riff: 1
name: verify-tenant
start: start

tools:
  find_tenant: { module: ./tools.ts }
  issue_code: { module: ./codes.ts }
  check_code: { module: ./codes.ts }

states:
  start:
    next:
      - { if: slots.unit is not none, to: known }
      - { if: call.from is not none, to: by_number }
      - { to: ask_unit }

  by_number:
    do: find_tenant
    with: { phone: "{{ call.from }}" }
    deadline: 5s
    next:
      - { if: results.by_number, to: known, set: { unit: "{{ results.by_number.unit }}" } }
      - { to: ask_unit }
    on_failure: unavailable

  ask_unit:
    fresh: true
    collect:
      claimed_unit: { type: digits, length: 3, label: unit number, ask: "What is your three digit unit number?" }
    on_give_up: unknown
    next: issue

  issue:
    do: issue_code
    with: { unit: "{{ slots.claimed_unit }}" }
    deadline: 5s
    next:
      - { if: results.issue, to: send }
      # The same question follows, so a stranger cannot learn which units are let.
      - { to: ask_code }
    on_failure: unavailable

  send:
    do: sms
    with: { to: "{{ results.issue.phone }}", text: "Your repairs line code is {{ results.issue.code }}." }
    deadline: 8s
    next: ask_code
    on_failure: unavailable

  ask_code:
    fresh: true
    collect:
      code:
        type: digits
        length: 6
        ask: >-
          {% if visits.ask_code == 1 %}I have texted a code to the phone that we have for that unit.
          {% else %}That code is not right.{% endif %}
          Please enter the six digits.
    no_input_after: 20s
    on_give_up: unknown
    next: check

  check:
    do: check_code
    with: { unit: "{{ slots.claimed_unit }}", code: "{{ slots.code }}" }
    deadline: 5s
    next:
      - { if: results.check, to: known, set: { unit: "{{ slots.claimed_unit }}" } }
      - { if: visits.check < 3, to: ask_code }
      - { to: unknown }
    on_failure: unavailable

  known: { end: known }
  unknown: { end: unknown, say: "Sorry, I could not confirm who you are." }
  unavailable: { end: unavailable }
