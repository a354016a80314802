import { openArchive } from '../../postflow/archive/archive.js';
import { simulate } from '../../simulator/simulate.js';
import { parseStep } from '../../simulator/steps.js';

export const SCRIPT = '<script>alert(1)</script><!--';

export const DESK = {
  'desk/flow.yaml': `
riff: 1
name: desk
start: menu
tools: { save: { module: ./tools.ts } }
defaults: { no_input_after: 10m }
states:
  menu:
    choose: Pick.
    options:
      hours: { key: 1, to: hours }
      message: { key: 2, to: take }
      call_me: { key: 3, to: promise }
      ask: { key: 4, to: ask }
      goodbye: { key: 9, to: bye }
  hours: { say: Nine to five., next: menu }
  take: { fresh: true, collect: { note: { type: text, ask: Go on. } }, next: save }
  save: { do: save, with: { text: "{{ slots.note }}" }, deadline: 20s, next: menu, on_failure: sorry }
  sorry: { say: Not saved., next: menu }
  promise: { flow: ./later.yaml, defer: true, next: bye, on_failure: bye }
  ask:
    do: ask_staff
    defer: true
    with: { title: "{{ slots.note or 'Open on Sunday?' }}", choices: [open, closed] }
    next: bye
    on_failure: bye
  bye: { end: completed, say: Bye. }
`,
  'desk/later.yaml': `
riff: 1
name: later
start: text
states:
  text: { do: sms, with: { to: "+12025550142", text: We will ring. }, next: ring, on_failure: done }
  ring: { do: callback, with: { to: "+12025550142", flow: ./ring.yaml, attempts: 1, within_hours: false }, next: done, on_failure: done }
  done: { end: completed }
`,
  'desk/ring.yaml': 'riff: 1\nname: ring\nstart: hello\nstates:\n  hello: { end: reached, say: Ringing back. }\n',
  'desk/tools.ts': `
import { defineTool, z } from 'riff-voice';
export const save = defineTool({ input: z.object({ text: z.string() }), output: z.object({}), run: async () => ({}) });
`,
};

/** Runs a call in the simulator and archives it, so that a page has something to show. */
export async function archiveSimulated(context, flowName, id, steps, options = {}) {
  const { plan, content, config } = await (await context.catalog()).answering(flowName);
  const world = { tool: () => ({ status: 'ok', value: {} }) };
  const caller = steps.map(parseStep);
  const { record } = await simulate({
    plan,
    content,
    config,
    now: Date.now(),
    call: { id },
    caller,
    world,
    ...options,
  });
  const archive = openArchive({ blobs: await context.blobs(), database: await context.database() });
  return archive.write({ record, simulated: true });
}
