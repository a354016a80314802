env: { BRANCH: quay }
views: { rooms: len(results.rooms.data.items) }
journeys:
  main:
    checkpoints:
      - id: ask
        guidance: "There are {{ views.rooms }} rooms. {{ slots.day is defined }} {{ call.id }}"
        on_enter: [rooms]
        slots:
          day: { type: date, invalidates: [rooms] }
        advance_when:
          - { when: caller confirms the day, to: main.book, requires: [day], set: { note: "{{ not a template }}" } }
      - id: book
        pipeline: book
        say_verbatim: "Booked {{ 1 | nope }}for you."
        advance_when: [{ judge: expr, when: "pipeline.ok and env.BRANCH == 'quay'", to: main.done }]
      - { id: faq, goal: Answer the question. }
      - { id: done, terminal: true, outcome: booked }
tools:
  - { id: rooms, url: "http://127.0.0.1:9/rooms", store_response_as: rooms }
  - { id: login, url: "http://127.0.0.1:9/login", env_updates: { TOKEN: token } }
  - { id: book, method: POST, url: "http://127.0.0.1:9/book", body: { day: "{{ slots.day }}" } }
pipelines: [{ id: book, steps: [{ tool: book }] }]
middleware: { refresh_with: login }
handlers: [{ id: paid, on: webhook.paid, pipeline: book }]
interrupts: [{ id: faq, when: the caller asks something, to: main.faq, resume: true }]
