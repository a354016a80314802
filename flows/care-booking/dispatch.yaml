# Runs after the call, with its slots. Every path ends in a booking, a customer's "no", or a task for staff.
riff: 1
name: care-dispatch
start: rank

tools:
  rank_providers: { module: ./tools.ts }
  reserve_appointment: { module: ./tools.ts }
  confirm_appointment: { module: ./tools.ts }
  release_appointment: { module: ./tools.ts }

states:
  rank:
    do: rank_providers
    with:
      service: "{{ slots.service }}"
      postal_code: "{{ slots.postal_code }}"
      language: "{{ slots.language }}"
      day: "{{ slots.day }}"
    next:
      - { if: results.rank.bad_rows, to: report_bad_rows }
      - { to: next_provider }
    on_failure: unmatched

  report_bad_rows:
    do: ask_staff
    defer: true
    with:
      title: Fix the provider directory
      details: "{{ results.rank.bad_rows }}"
      choices: [fixed]
    next: next_provider
    on_failure: next_provider

  next_provider:
    next:
      - { if: "visits.reserve >= results.rank.candidates | length", to: unmatched }
      - { if: "not call.open and not config.care_any_hour", to: await_opening }
      - { to: reserve, set: { provider: "{{ results.rank.candidates[visits.reserve] }}" } }

  await_opening:
    do: wait
    with: { until: open }
    next: next_provider
    on_failure: unmatched

  # The appointment is held before it is offered, so no provider accepts a job that another caller has just taken.
  reserve:
    do: reserve_appointment
    with: { booking: "{{ call.id }}", provider: "{{ slots.provider.phone }}", day: "{{ slots.day }}" }
    next:
      - { if: results.reserve.time, to: offer }
      - { to: next_provider }
    on_failure: withdraw_offer

  offer:
    do: callback
    deadline: 20m
    with:
      to: "{{ slots.provider.phone }}"
      flow: ./offer.yaml
      inputs:
        service: "{{ slots.service | replace('_', ' ') }}"
        postal_code: "{{ slots.postal_code }}"
        day: "{{ slots.day }}"
        time: "{{ results.reserve.time }}"
      attempts: 1
      within_hours: "{{ not config.care_any_hour }}"
    next:
      - { if: "results.offer.outcome == 'accepted'", to: confirm }
      - { to: withdraw_offer }
    on_failure: withdraw_offer

  withdraw_offer:
    do: release_appointment
    with: { booking: "{{ call.id }}", provider: "{{ slots.provider.phone }}" }
    next: next_provider
    on_failure: stuck

  confirm:
    do: callback
    deadline: 1d
    with:
      to: "{{ slots.phone }}"
      flow: ./confirm.yaml
      inputs:
        provider: "{{ slots.provider.name }}"
        day: "{{ slots.day }}"
        time: "{{ results.reserve.time }}"
      attempts: 3
      retry_after: "{{ config.care_retry_after or '10m' }}"
      within_hours: "{{ not config.care_any_hour }}"
    next:
      - { if: "results.confirm.outcome == 'confirmed'", to: book }
      - { if: "results.confirm.outcome == 'declined'", to: release }
      - { to: unreached }
    on_failure: unreached

  unreached:
    do: ask_staff
    with:
      title: Confirm a visit with a customer we could not reach
      details:
        phone: "{{ slots.phone }}"
        provider: "{{ slots.provider.name }}"
        day: "{{ slots.day }}"
        time: "{{ results.reserve.time }}"
        last_call: "{{ results.confirm.reason or results.confirm.outcome if results.confirm else errors.confirm.message }}"
      choices: [confirmed, release it]
    next:
      - { if: "results.unreached.choice == 'confirmed'", to: book }
      - { to: release }
    on_failure: stuck

  book:
    do: confirm_appointment
    with: { booking: "{{ call.id }}" }
    next: text_customer
    on_failure: stuck

  text_customer:
    do: sms
    with:
      to: "{{ slots.phone }}"
      text: "Example Home Care: {{ slots.provider.name }} will visit on {{ slots.day | as_date }} at {{ results.reserve.time | as_time }}."
    next: booked
    on_failure: booked

  release:
    do: release_appointment
    with: { booking: "{{ call.id }}", provider: "{{ slots.provider.phone }}" }
    next: text_provider
    on_failure: stuck

  text_provider:
    do: sms
    with:
      to: "{{ slots.provider.phone }}"
      text: "Example Home Care: the visit on {{ slots.day | as_date }} at {{ results.reserve.time | as_time }} is cancelled."
    next: declined
    on_failure: declined

  unmatched:
    do: ask_staff
    with:
      title: Find a provider by hand
      details:
        phone: "{{ slots.phone }}"
        why: "{{ errors.rank.message if errors.rank else 'No provider was free and accepted.' }}"
      choices: [arranged, cannot help]
    next: handed_over
    on_failure: stuck

  booked: { end: booked }
  declined: { end: declined }
  handed_over: { end: handed_over }
  # A flow whose last step failed is listed as failed, and a retry goes on from that step.
  stuck: { end: failed }

after_call:
  - if: outcome == 'cancelled' and slots.provider
    do: release_appointment
    with: { booking: "{{ call.id }}", provider: "{{ slots.provider.phone }}" }
