riff: 1
name: hello
start: hello
states:
  hello: { end: greeted, say: Hello. }
