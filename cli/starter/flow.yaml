# yaml-language-server: $schema=./node_modules/riff-voice/flow.schema.json
riff: 1
name: front-desk
start: greeting

tools:
  find_order: { module: ./tools.ts }

interrupts:
  goodbye: { key: 9, aliases: [bye, that's all], to: sign_off }
  repeat: { aliases: [say that again], repeat: true }

defaults: { no_input_after: 6s, attempts: 3, on_give_up: sign_off }

states:
  greeting:
    say: "Thanks for calling {{ config.business_name }}."
    next: menu

  menu:
    choose: Press or say 1 to check an order, 2 for opening hours, or 9 to say goodbye.
    options:
      order: { key: 1, aliases: [check an order, order status], to: ask_number }
      hours: { key: 2, aliases: [opening hours], examples: [when are you open], to: hours }

  hours:
    say: We are open from nine to five, Monday to Friday.
    next: menu

  ask_number:
    fresh: true
    collect:
      order_number: { type: digits, length: 4, ask: Say or enter your four digit order number. }
    next: look_up

  look_up:
    do: find_order
    with: { number: "{{ slots.order_number }}" }
    deadline: 5s
    hold: One moment.
    next:
      - { if: results.look_up.found, to: status }
      - { to: not_found }
    on_failure: unavailable

  status:
    say: "Your order {{ results.look_up.status }}."
    next: menu

  not_found:
    say: There is no order with that number.
    next: menu

  unavailable:
    say: Orders cannot be looked up right now.
    next: menu

  sign_off:
    end: completed
    say: Goodbye.
