riff: 1
name: news
start: read
tools:
  headline: { http: { method: GET, url: "{{ env.BACKEND }}/headline" } }
content:
  today: { tool: headline, text: "{{ result.text }}", refresh: 1d, max_age: 2d, unavailable: No news. }
states:
  read: { say: "{{ content.today }}", next: bye }
  bye: { end: completed }
