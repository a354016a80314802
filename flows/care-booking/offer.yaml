# The call to a provider. It says nothing that identifies the patient, and leaves no voicemail.
riff: 1
name: care-offer
start: offer

slots:
  service: { input: true }
  postal_code: { type: digits, length: 5, input: true }
  day: { type: date, input: true }
  time: { type: time, input: true }

states:
  offer:
    choose: >-
      This is Example Home Care with a job. It is {{ slots.service }} in postal code {{ slots.postal_code }},
      on {{ slots.day }} at {{ slots.time }}. Press 1 to accept, 2 to decline, or 9 to get no more calls.
    options:
      accept: { key: 1, to: accepted }
      decline: { key: 2, to: declined }
      no_more_calls: { key: 9, aliases: [stop calling], to: opt_out }

  accepted:
    end: accepted
    say: Thank you. The visit is yours, unless we text you that it is cancelled. Goodbye.
  declined: { end: declined, say: Thank you. Goodbye. }
  opt_out: { end: do_not_call, say: We will not call you again. Goodbye. }
