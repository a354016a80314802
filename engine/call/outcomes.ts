import { own } from '../json.js';
import { MAX_HELD_CHARS, MAX_INPUTS, MAX_JOBS, MAX_UNATTENDED_VISITS } from './limits.js';

/** `unfinished`: the caller did not get what they called for. `broke_off`: nor was that their own doing. */
export type Standing = 'finished' | 'unfinished' | 'broke_off';

/** The outcomes that Riff gives. Any other is the name of an author's End, and means what the author says. */
const OUTCOMES = {
  completed: ['finished', 'The flow ran to its end.'],
  transferred: ['finished', 'The caller was put through.'],
  caller_hung_up: ['unfinished', 'The caller hung up before the flow reached an "end" state.'],
  no_answer: ['unfinished', 'Nobody answered before the ringing stopped.'],
  busy: ['unfinished', 'The number was busy, or the call was declined.'],
  voicemail: ['unfinished', 'A machine answered, and the flow has no "on_machine".'],
  ended_by_operator: ['unfinished', 'An operator ended the call.'],
  cancelled: ['unfinished', 'Staff cancelled the action that ran this flow.'],
  terminated: ['unfinished', "The call's workflow was stopped in Temporal."],
  gave_up: ['broke_off', 'A question got no usable answer, and the flow had nowhere else to go.'],
  failed: ['broke_off', 'A tool, a model or the connection failed, and the flow had nowhere else to go.'],
  error: ['broke_off', 'Something broke in the flow or in Riff.'],
  lost: ['broke_off', "The call's gateway or audio stream went away, and no other took the call over in time."],
  limit_reached: ['broke_off', 'The call reached a limit on its length, inputs, tool calls or data.'],
} satisfies Record<string, [Standing, string]>;

/** Each way that the engine can bring a call to one of those outcomes. */
const CAUSES = {
  input_limit: ['limit_reached', `It reached the limit of ${MAX_INPUTS} inputs (keys, words, timers and results).`],
  job_limit: ['limit_reached', `It reached the limit of ${MAX_JOBS} tool calls, model verdicts and deferred actions.`],
  size_limit: ['limit_reached', `Its results and slots passed the limit of ${MAX_HELD_CHARS / 2 ** 20} MiB.`],
  time_limit: ['limit_reached', "It reached the limit on a call's length."],
  no_input: ['gave_up', 'The caller stayed silent.'],
  no_usable_answer: ['gave_up', 'No answer could be used.'],
  empty_menu: ['gave_up', 'The menu had nothing to offer. Give it an "on_empty" or an "on_give_up".'],
  turn_budget: ['gave_up', 'The conversation used up its turns.'],
  tool_failed: ['failed', 'A tool failed, and the state has no "on_failure".'],
  director_failed: ['failed', 'The Director failed twice in a row.'],
  not_connected: ['failed', 'The call could not be placed, or its audio never reached a gateway.'],
  flow_error: ['error', 'The flow met an error that no "on_error" dealt with.'],
  loop: [
    'error',
    `The flow passed ${MAX_UNATTENDED_VISITS} prompts and tools in a row without hearing from the caller, or its conditions went round in a circle. Move long work to a deferred flow.`,
  ],
  fault: ['error', 'Riff could not go on with the call.'],
} satisfies Record<string, [keyof typeof OUTCOMES, string]>;

export type Cause = keyof typeof CAUSES;

/** Why giving up led nowhere. */
export const noWayOn = (hasRoute: boolean): string =>
  hasRoute
    ? 'The call had just given up in another state, and a second time in a row ends it.'
    : 'That state has no "on_give_up" (in a Playbook, "on_failure").';

export interface Ending {
  outcome: string;
  /** Why, in sentences. Absent where the flow itself chose the outcome. */
  explanation?: string;
}

export const standingOf = (outcome: string): Standing => own<[Standing, string]>(OUTCOMES, outcome)?.[0] ?? 'finished';
export const brokeOff = (outcome: string): boolean => standingOf(outcome) === 'broke_off';

/** What an outcome means on any call. It stands in where a call has no explanation of its own. */
export const meaningOf = (outcome: string): string | undefined => own<[Standing, string]>(OUTCOMES, outcome)?.[1];

export const stockEnding = (outcome: string): Ending => ({ outcome, explanation: meaningOf(outcome) });

/** `state` is where the call was, and `detail` a sentence such as a tool's own error. */
export function endingBy(cause: Cause, state: string, detail?: string): Ending {
  const [outcome, sentence] = CAUSES[cause];
  return { outcome, explanation: [sentence, state && `It was in "${state}".`, detail].filter(Boolean).join(' ') };
}

/** Such as "limit_reached. It reached the limit of 500 tool calls ...", to follow "ended as". */
export const describeEnding = ({ outcome, explanation }: Ending): string =>
  explanation ? `${outcome}. ${explanation}` : `${outcome}.`;
