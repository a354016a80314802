import type { DeferredAction } from '../../engine/call/job.js';
import { describeEnding } from '../../engine/call/outcomes.js';
import type { TraceEvent } from '../../engine/call/trace.js';
import type { SimulateOptions, Simulation } from '../../simulator/types.js';

const DAY_MS = 86_400_000;

/** "1:05.2" within the hour, and "+2d3h15m" after it. */
function elapsed(ms: number): string {
  const time = new Date(Math.max(0, ms) % DAY_MS).toISOString();
  if (ms < 3_600_000) return time.slice(14, 21);
  const days = ms < DAY_MS ? '' : `${Math.floor(ms / DAY_MS)}d`;
  return `+${days}${Number(time.slice(11, 13))}h${time.slice(14, 16)}m`;
}

/** Control characters in a caller's or a tool's words must not drive the terminal. */
const printable = (text: string): string => text.replace(/\p{Cc}/gu, ' ');

function describe(event: TraceEvent): string | undefined {
  switch (event.type) {
    case 'transition_committed':
      return `[${event.to}]`;
    case 'gap':
      return `  ${event.reason}`;
    case 'key_pressed':
      return `Caller: presses ${event.key}`;
    case 'transcription':
      return `Caller: "${event.text}"${event.meaning.kind === 'no_match' ? ' (no match)' : ''}`;
    case 'input_ignored':
      return `  ignored "${event.heard}" (${event.reason.replaceAll('_', ' ')})`;
    case 'timeout':
      return event.timer === 'no_input' ? 'Caller: says nothing' : undefined;
    case 'slot_write':
      return `  ${event.slot} = ${JSON.stringify(event.new)}`;
    case 'tool_called':
      return `  ${event.deferred ? 'promises' : 'runs'} ${event.tool} ${JSON.stringify(event.args)}`;
    case 'tool_result':
      return `  ${event.tool}: ${event.status}${event.late ? ', late' : ''}${event.error ? `: ${event.error}` : ''}`;
    case 'model_called':
      return event.error && `  ${event.role} ${event.model}: ${event.error}`;
    case 'warning':
    case 'error':
      return `  ${event.type}: ${event.message}`;
    case 'call_ended':
      return `Ended: ${event.explanation ? describeEnding(event) : event.outcome}`;
    default:
      return undefined;
  }
}

/** Tells a simulation as it goes. Events wait for the sentences that were playing, so that all is in order of time. */
export class Narrator {
  private lines: { at: number; text: string }[] = [];
  /** Deferred jobs whose result is to come. It says only that the work was recorded. */
  private readonly queueing = new Set<string>();

  constructor(
    private readonly startedAt: number,
    private readonly write: (text: string) => void,
  ) {}

  readonly hear = (event: TraceEvent, callId: string): void => {
    if (event.type === 'line_attached' && !event.resumed && event.at > this.startedAt) {
      this.flush();
      this.lines.push({ at: event.at, text: event.transport === 'none' ? 'After the call' : `Call ${callId}` });
    }
    if (event.type === 'tool_called' && event.deferred) this.queueing.add(`${event.tool} ${event.job_id}`);
    const queued =
      event.type === 'tool_result' && this.queueing.delete(`${event.tool} ${event.job_id}`) && event.status === 'ok';
    const text = queued ? `  ${event.tool}: queued` : describe(event);
    if (text) this.lines.push({ at: event.at, text });
    if (event.type !== 'audio_done') return;
    for (const { started_at: at, text: said, played_ms, length_ms } of event.played) {
      this.lines.push({ at, text: `Riff:   ${said}${played_ms < length_ms ? ' (cut off)' : ''}` });
    }
  };

  readonly unanswered: SimulateOptions['onUnanswered'] = ({ attempt, outcome, at }) => {
    this.lines.push({ at, text: `Callback attempt ${attempt}: ${outcome.replace('_', ' ')}` });
  };

  flush(): void {
    for (const { at, text } of this.lines.splice(0).sort((a, b) => a.at - b.at)) {
      this.write(`${elapsed(at - this.startedAt).padStart(8)}  ${printable(text)}\n`);
    }
  }
}

const nameOf = (action: DeferredAction): string => ('tool' in action ? action.tool : action.flow);

/** What happened after the call, as JSON. Empty parts are left out, so a plain call has none. */
export function afterCallJson({ texts, callbacks, actions, problems }: Simulation): object {
  const story = (run: Simulation) => ({ ...run.summary, ...afterCallJson(run) });
  const done = actions.map(({ action, result, run }) => ({
    action: nameOf(action),
    status: result.status,
    ...(result.status !== 'ok' && { error: result.message }),
    ...(run && { run: story(run) }),
  }));
  return {
    ...(texts.length > 0 && { texts: texts.map(({ to, text }) => ({ to, text })) }),
    ...(callbacks.length > 0 && { callbacks: callbacks.map(story) }),
    ...(done.length > 0 && { actions: done }),
    ...(problems.length > 0 && { problems }),
  };
}

type Closing = Pick<Simulation, 'summary'> & Partial<Simulation>;

export function closingLines({ summary: { path, slots, outcome }, actions = [], problems = [] }: Closing): string {
  const ending = [`Path: ${path.join(' > ')}`, `Slots: ${JSON.stringify(slots)}`, `Outcome: ${outcome}`];
  const after = actions.map(
    ({ action, result }) =>
      `Action ${nameOf(action)}: ${result.status === 'ok' ? 'done' : `${result.status}. ${result.message}`}`,
  );
  return `\n${[...ending, ...after, ...problems].map(printable).join('\n')}\n`;
}
