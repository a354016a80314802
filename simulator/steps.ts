import { UsageError } from '../adapters/user-error.js';
import type { Utterance } from '../engine/call/listening.js';
import type { CallState } from '../engine/call/state.js';
import { parseDuration } from '../engine/time/duration.js';

export type Action =
  | { kind: 'press'; keys: string }
  | ({ kind: 'say' } & Utterance)
  | { kind: 'audio'; file: string }
  /** Until the next timeout. */
  | { kind: 'silence' }
  | { kind: 'hangup' };

/** One thing that a scripted caller does. With no `atMs` it waits until the line is listening. */
export type Step = Action & {
  /** This long after the previous step, or the start of the call, whatever is playing. */
  atMs?: number;
  /** This long after the line starts listening: a caller who thinks first, and may be too late. */
  thinkMs?: number;
  /** As soon as the call is in such a state, whatever is playing. */
  when?(state: CallState): boolean;
};

const FORMS =
  'Write press:42#, say:the weather please, audio:FILE.wav, silence or hangup, or with a delay, press@1.5s:4.';

export function parseStep(text: string): Step {
  const [, verb = '', delay, rest] = /^\s*(\w*)(?:@([^:]*))?\s*(?::(.*))?$/s.exec(text) ?? [];
  const refuse = (reason: string): never => {
    throw new UsageError(`Step "${text.slice(0, 80)}": ${reason}`);
  };
  const action = parseAction(verb.toLowerCase(), rest?.trim() ?? '', refuse);
  if (delay === undefined) return action;
  return { ...action, atMs: parseDuration(delay.trim()) ?? refuse('the delay needs a unit, as in 1.5s or 500ms.') };
}

function parseAction(verb: string, value: string, refuse: (reason: string) => never): Action {
  switch (verb) {
    case 'press': {
      const keys = value.replace(/[\s,-]/g, '').toUpperCase();
      return /^[0-9*#A-D]+$/.test(keys)
        ? { kind: 'press', keys }
        : refuse('keys are 0 to 9, * and #, as in press:42#.');
    }
    case 'say':
      return value ? { kind: 'say', text: value } : refuse('give the words, as in say:the weather please.');
    case 'audio':
      return value ? { kind: 'audio', file: value } : refuse('give a file, as in audio:FILE.wav.');
    case 'silence':
    case 'hangup':
      return value ? refuse(`${verb} takes no value. For a delay, write ${verb}@2s.`) : { kind: verb };
    default:
      return refuse(`not a step. ${FORMS}`);
  }
}

/** The text that `parseStep` reads back. */
export function formatStep(step: Step): string {
  const verb = step.atMs === undefined ? step.kind : `${step.kind}@${step.atMs}ms`;
  if (step.kind === 'press') return `${verb}:${step.keys}`;
  if (step.kind === 'say') return `${verb}:${step.text}`;
  return step.kind === 'audio' ? `${verb}:${step.file}` : verb;
}
