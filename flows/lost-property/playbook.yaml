# A Playbook: open conversation, worded by a model. It needs GEMINI_API_KEY, or another model under `llm`.
# docs/writing-playbooks.md explains each habit that it follows.
name: lost-property

persona: |
  You are the automated lost property desk of Harbour Line Ferries. Be brief and kind.
  You take reports of lost things. You cannot search for anything yourself, and never say that something has been found.

knowledge_base: |
  The desk is at the North Pier terminal, open Monday to Saturday from 9 AM to 5 PM.
  Things found on board reach the desk on the next working day, and are kept for 60 days.
  Bring photo identification to collect something. Collecting is free; posting costs 12 dollars.
  Passports and bank cards are handed to the harbour police after 3 days.

journeys:
  report:
    checkpoints:
      - id: welcome
        say_verbatim: Harbour Line lost property. I'm an automated assistant, and I can take a report.
        auto: true
        advance_when:
          - { when: The greeting has been said., to: report.item }

      - id: item
        goal: Learn what was lost, and on which day.
        guidance: |
          {% if not slots.item %}Ask what they lost, and what it looks like.
          {% else %}Ask on which day they travelled.{% endif %}
        slots:
          item: { type: str, required: true, description: "What was lost, with its colour and any marks." }
          travel_date: { type: date, required: true, description: The day of the crossing. }
        advance_when:
          - { judge: expr, when: slots.item and slots.travel_date, to: report.contact }
        exit_say: Say in a few words that you are sorry they lost it.
        turn_budget: 4
        on_failure: report.by_hand

      - id: contact
        goal: Get a name and a phone number for the report.
        guidance: Ask for whichever of their name and phone number is still missing.
        never_say: [we will find it]
        slots:
          name: { type: str, required: true }
          # A hard slot is read back, and stored only after a yes.
          phone_number:
            { type: str, required: true, gate: hard, description: "Digits only, with a space between each." }
        advance_when:
          - { judge: expr, when: slots.name and slots.phone_number, to: report.file }
        turn_budget: 4
        on_failure: report.by_hand

      - id: file
        pipeline: file_report
        # Said only if the pipeline succeeded.
        say_verbatim: Your report is filed. Its reference is {{ results.report.data.reference | as_digits }}.
        advance_when:
          - { judge: expr, when: pipeline.ok, to: report.filed }
        on_failure: report.by_hand

      - id: filed
        terminal: true
        outcome: reported
        say_verbatim: We'll call you if it turns up. Goodbye.

      - id: by_hand
        terminal: true
        outcome: not_reported
        say_verbatim: >-
          Sorry, I couldn't take your report. Please visit the desk at North Pier, Monday to Saturday from 9 to 5. Goodbye.

      - id: goodbye
        terminal: true
        outcome: left
        say_verbatim: No report has been filed. Goodbye.

  help:
    checkpoints:
      - id: question
        goal: Answer one question about the desk.
        guidance: Answer from the knowledge in a sentence or two, or say that you do not know. Stay on that question, and ask if they are ready to go on.
        uses_kb: true
        turn_budget: 2
        on_failure: report.by_hand

interrupts:
  - id: question
    when: The caller asks about the desk's hours, place, fees or rules. Not when they are describing what they lost.
    to: help.question
    resume: true
  - id: goodbye
    when: The caller says goodbye, or no longer wants to make a report. Not a "no" or "thanks" in answer to a question.
    to: report.goodbye

tools:
  # The format calls a function of the host `python`. In Riff it is the export of that name in tools.ts.
  - { id: store_report, type: python, store_response_as: report, timeout: 5 }

pipelines:
  - id: file_report
    steps:
      - tool: store_report
        on: { ok: continue, failed: { retry: 1, on_exhaust: report.by_hand } }

policies:
  silence:
    prompts: ["Are you still there?", "If you can hear me, please go ahead."]
    then: report.goodbye
