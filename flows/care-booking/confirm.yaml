# The call to the customer, once a provider has accepted.
riff: 1
name: care-confirm
start: confirm
on_machine: message

slots:
  provider: { input: true }
  day: { type: date, input: true }
  time: { type: time, input: true }

states:
  confirm:
    choose: >-
      This is Example Home Care, about your request. {{ slots.provider }} can visit on {{ slots.day }} at {{ slots.time }}.
      Press 1 to confirm, 2 to cancel, or 9 to get no more calls.
    options:
      confirm: { key: 1, aliases: ["yes", that works], to: confirmed }
      cancel: { key: 2, aliases: ["no", decline], to: declined }
      no_more_calls: { key: 9, aliases: [stop calling], to: opt_out }

  confirmed: { end: confirmed, say: Your visit is booked. We will text you the details. Goodbye. }
  declined: { end: declined, say: We have cancelled the request. Goodbye. }
  opt_out: { end: do_not_call, say: We will not call you again. Goodbye. }

  # Anyone may hear a voicemail, so it holds no details.
  message:
    end: message_left
    say: This is Example Home Care, about your request. Someone from our team will call you. Goodbye.
