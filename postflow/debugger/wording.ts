import { describeEnding } from '../../engine/call/outcomes.js';
import type { TraceEvent } from '../../engine/call/trace.js';
import type { Json } from '../../engine/json.js';
import { seconds } from './timeline.js';

const MAX_VALUE_CHARS = 200;

function show(value: Json): string {
  const text = JSON.stringify(value);
  return text.length > MAX_VALUE_CHARS ? `${text.slice(0, MAX_VALUE_CHARS)}…` : text;
}

const TIMERS = {
  no_input: ['silence', 'Said nothing'],
  entry: ['silence', 'Paused in an entry'],
  hold: ['timer', 'Still waiting'],
  deadline: ['timer', 'The deadline passed'],
} as const;

type TriggerKind = 'start' | 'key' | 'speech' | 'silence' | 'audio' | 'result' | 'timer' | 'operator' | 'line' | 'end';

/** `label` is a short phrase such as "Pressed 4"; `heard` is the caller's own words or key. */
const trigger = (kind: TriggerKind, label: string, heard: string | null = null) => ({ kind, label, heard });

/** What set a row off, from the first event that its input caused. */
export function triggerOf(event: TraceEvent) {
  switch (event.type) {
    case 'line_attached':
      return event.resumed ? trigger('line', 'The line connected again') : trigger('start', 'The call began');
    case 'key_pressed':
      return trigger('key', `Pressed ${event.key}`, event.key);
    case 'transcription':
      return trigger('speech', `${event.source === 'typed' ? 'Typed' : 'Said'} “${event.text}”`, event.text);
    case 'timeout':
      return trigger(TIMERS[event.timer][0], TIMERS[event.timer][1]);
    case 'audio_done':
      return trigger('audio', event.how === 'failed' ? 'The audio failed' : 'The audio ended');
    case 'tool_result':
      return trigger('result', `${event.tool} answered${event.late ? ' late' : ''}`);
    case 'model_called':
      return trigger('result', `The ${event.role} ${event.error ? 'failed' : 'answered'}`);
    case 'operator_command':
      if (event.action === 'event') return trigger('operator', `An operator raised ${event.name ?? 'an event'}`);
      return trigger('operator', event.to ? `An operator sent the call to ${event.to}` : 'An operator ended the call');
    case 'answered_by':
      return trigger('line', `Answered by: ${event.by}`);
    case 'input_ignored':
      return trigger('line', `Ignored “${event.heard}”`, event.heard);
    case 'call_ended':
      return trigger(
        'end',
        event.by === 'caller' ? 'The caller hung up' : `Hung up by ${event.by === 'riff' ? 'Riff' : `the ${event.by}`}`,
      );
    case 'warning':
      if (/^(end|redirect|event)_refused$/.test(event.code))
        return trigger('operator', `An operator's ${event.code.replace('_refused', '')} command was refused`);
      return trigger('line', 'The line reported');
    default:
      return trigger('line', 'The line reported');
  }
}

/** A sentence for each event that a row does not show in another way. */
export function describe(event: TraceEvent): string | undefined {
  switch (event.type) {
    case 'transition_committed':
      return `Went to ${event.visit_id} by ${event.cause}.`;
    case 'guard_evaluated':
      return `“${event.condition}” was ${event.result}, reading ${show(event.reads)}.`;
    case 'slot_write':
      return `${event.slot} went from ${show(event.old)} to ${show(event.new)} (${event.writer}).`;
    case 'tool_called':
      return `${event.reused ? 'Reused the earlier request to' : event.deferred ? 'Queued' : 'Called'} ${event.tool} with ${show(event.args)}.`;
    case 'tool_result':
      return `${event.tool} ended ${event.status} after ${seconds(event.took_ms)}: ${event.error ?? show(event.value)}`;
    case 'model_called':
      return `${event.model}, as ${event.role}, took ${Math.round(event.latency_ms)} ms${event.error ? ` and failed: ${event.error}` : '.'}`;
    case 'reprompt':
      return `Asked again (${event.reason.replace('_', ' ')}).`;
    case 'confirmation':
      return `The caller ${event.yes ? 'confirmed' : 'refused'} ${event.about}.`;
    case 'gave_up':
      return `Gave up (${event.reason.replace('_', ' ')}).`;
    case 'input_ignored':
      return `It changed nothing (${event.reason.replaceAll('_', ' ')}).`;
    case 'warning':
    case 'error':
      return event.message;
    case 'gap':
      return event.reason;
    case 'call_ended':
      return `The outcome is ${describeEnding(event)}`;
    default:
      return undefined;
  }
}
