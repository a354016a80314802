# yaml-language-server: $schema=../../flow.schema.json
riff: 1
name: space-channel
start: greeting
timezone: America/Los_Angeles

tools:
  fetch_launches: { module: ./briefings.ts }
  fetch_space_weather: { module: ./briefings.ts }
  sample_briefing: { module: ./briefings.ts }
  file_bug: { module: ./bug-reports.ts }

# Launches and space weather come from public feeds when riff.yaml sets
# config.space_channel.live_feeds. Everything else is a sample, and says so.
content:
  launches:
    tool: fetch_launches
    text: "{{ result.text }}"
    refresh: 30m
    max_age: 6h
    unavailable: Launch news is not available right now.
  space_weather:
    tool: fetch_space_weather
    text: "{{ result.text }}"
    refresh: 15m
    max_age: 3h
    unavailable: The space weather report is not available right now.
  news: &sample
    tool: sample_briefing
    with: { topic: news }
    text: "{{ result.text }}"
    refresh: 1d
    max_age: 30d
    unavailable: That briefing is not available right now.
  ufo_reports: { <<: *sample, with: { topic: ufo_reports } }
  missions: { <<: *sample, with: { topic: missions } }
  network: { <<: *sample, with: { topic: network } }
  radio: { <<: *sample, with: { topic: radio } }

interrupts:
  goodbye: { key: 9, aliases: [bye, good bye, hang up, that's all], to: sign_off }
  repeat: { key: "*", aliases: [say that again, repeat that], repeat: true }
  main_menu: { aliases: [menu, go back, cancel], to: menu }

defaults: { no_input_after: 6s, attempts: 3, on_give_up: sign_off }

states:
  greeting:
    say: Welcome to Space Channel.
    next: menu

  menu:
    choose: >-
      {% if visits.menu == 1 %}
      Press or say 1 for launches, 2 for news, or 3 for space weather.
      To hear everything, say options, or press 0.
      {% else %}
      What next? Pick another topic, say options, or say goodbye.
      {% endif %}
    options:
      launches:
        key: 1
        aliases: [launch, rockets, rocket launches]
        examples: [when is the next launch, what is lifting off soon]
        to: briefing
        set: { topic: launches }
      news:
        key: 2
        aliases: [headlines, space news]
        examples: [what is new today, tell me the latest stories]
        to: briefing
        set: { topic: news }
      space_weather:
        key: 3
        aliases: [weather, solar storms, aurora]
        examples: [is the sun active, will I see the northern lights]
        to: briefing
        set: { topic: space_weather }
      UFO_reports:
        key: 4
        aliases: [UFO, UFOs, sightings, flying saucers]
        examples: [has anyone seen strange lights in the sky]
        to: briefing
        set: { topic: ufo_reports }
      missions:
        key: 5
        aliases: [mission, spacecraft]
        examples: [what are the probes and rovers doing]
        to: briefing
        set: { topic: missions }
      network:
        key: 6
        aliases: [deep space network, antennas]
        examples: [which dishes are talking to spacecraft]
        to: briefing
        set: { topic: network }
      radio:
        key: 7
        aliases: [space radio]
        examples: [what is on the air tonight]
        to: briefing
        set: { topic: radio }
      report_a_bug:
        key: 8
        aliases: [bug, bug report, report a problem]
        examples: [something is broken, this line is not working]
        to: describe
      options:
        key: 0
        aliases: [help, full menu]
        examples: [what can I say, what are my choices]
        to: long_menu

  long_menu:
    say: >-
      Press or say 1 for launches. 2 for news. 3 for space weather.
      4 for UFO reports. 5 for missions. 6 for the network. 7 for radio.
      8 to report a bug. Or 9 to say goodbye.
    next: menu

  briefing:
    say: >-
      {{ content[slots.topic] }}
      {% if config.space_channel.live_feeds and slots.topic in ['launches', 'space_weather'] and content_age[slots.topic] %}
      That was updated {{ content_age[slots.topic] }} ago.
      {% endif %}
    next: menu

  describe:
    fresh: true
    collect:
      report: { type: text, ask: "Tell me what went wrong.", end_silence: 1200ms }
    on_give_up: menu
    next: send

  send:
    do: file_bug
    with: { text: "{{ slots.report }}" }
    deadline: 5s
    hold: Saving your report.
    next: filed
    on_failure: not_filed

  filed:
    say: Thank you. Your report is saved.
    next: menu

  not_filed:
    say: Please try your report again later.
    next: menu

  sign_off:
    end: completed
    say: Thanks for calling Space Channel. Goodbye.
