# Takes a request for a home visit. Matching and confirming happen after the call, in dispatch.yaml.
riff: 1
name: care-booking
start: greeting
timezone: America/Chicago

# The line always answers. These are the hours in which it calls people.
hours:
  mon: ["07:00-21:00"]
  tue: ["07:00-21:00"]
  wed: ["07:00-21:00"]
  thu: ["07:00-21:00"]
  fri: ["07:00-21:00"]
  sat: ["08:00-20:00"]
  sun: ["08:00-20:00"]

slots:
  language: { initial: English, input: true }

interrupts:
  repeat: { aliases: [say that again, repeat that], repeat: true }
  spanish: { aliases: [espanol, spanish speaker, speaks spanish], to: prefer_spanish, resume: true }
  do_not_call: { aliases: [stop calling, stop calling me, do not call me], to: opt_out }

defaults: { no_input_after: 7s, attempts: 3, on_give_up: trouble }

states:
  greeting:
    say: Welcome to Example Home Care. If this is an emergency, hang up and dial 9 1 1.
    next: intake

  intake:
    collect:
      service:
        type: enum
        ask: Which service do you need? Press or say 1 for nursing, 2 for physical therapy, or 3 for personal care.
        values:
          nursing: { key: 1, aliases: [nurse] }
          physical_therapy: { key: 2, aliases: [therapy, therapist, physio] }
          personal_care: { key: 3, aliases: [aide, help at home, bathing] }
      postal_code:
        type: digits
        length: 5
        ask: What is the five digit postal code for the visit?
      date_of_birth:
        type: date
        range: past
        ask: What is the patient's date of birth?
      day:
        type: date
        range: future
        label: preferred day
        ask: Which day would you like the visit?
      phone:
        type: phone
        label: callback number
        offer: { value: "{{ call.from }}", ask: "Shall we call you back on the number you are calling from?" }
        ask: What number should we call you back on?
    review: true
    next: queue

  prefer_spanish:
    next:
      - { to: noted_spanish, set: { language: Spanish } }
  noted_spanish:
    say: We will look for someone who speaks Spanish.
    next: intake

  queue:
    flow: ./dispatch.yaml
    defer: true
    next: promised
    on_failure: trouble

  promised:
    end: requested
    say: Thank you. We will find a provider, and call you back to confirm the time. Goodbye.

  trouble:
    next:
      - { if: slots.phone, to: staff_will_call }
      - { to: try_later }
  staff_will_call:
    end: incomplete
    say: Sorry, I could not finish your request. Someone from our team will call you back. Goodbye.
  try_later:
    end: gave_up
    say: Sorry, I could not take your request. Please call again. Goodbye.

  opt_out:
    end: do_not_call
    say: We will not call you again. Goodbye.

after_call:
  - if: slots.phone and outcome != 'do_not_call' and (visits.queue == 0 or errors.queue)
    do: ask_staff
    with:
      title: Call back someone who did not finish a request
      details: { phone: "{{ slots.phone }}", ended_as: "{{ outcome }}" }
      choices: [called back, no longer needed]
