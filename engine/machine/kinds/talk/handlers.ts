import type { UnhandledEvent } from '../../../call/conversation.js';
import type { Transition } from '../../transition.js';

const stepsFor = ({ plan }: Transition, name: string) =>
  plan.handlers?.find(({ event }) => event === name)?.steps ?? [];

/** One at a time, so that a pipeline that fails or moves the call takes no other event with it. */
export const isHandlerDue = ({ conversation, steps }: Transition): boolean =>
  conversation.events.length > 0 && steps.due.length === 0;

/** False if none is due. */
export function beginHandler(transition: Transition): boolean {
  const [event, ...events] = transition.conversation.events;
  if (event === undefined || !isHandlerDue(transition)) return false;
  Object.assign(transition.conversation, { events, moves: [] });
  Object.assign(transition.steps, { event, due: stepsFor(transition, event) });
  return true;
}

export const describeUnhandled = ({ name, notRun, begun }: UnhandledEvent): string =>
  begun
    ? `The event "${name}" was accepted, but its handler was stopped before it ran ${notRun.join(', ')}.`
    : `The event "${name}" was accepted, but the call ended before its handler ran.`;

function report(transition: Transition, event: UnhandledEvent): void {
  transition.conversation.unhandled = [...(transition.conversation.unhandled ?? []), event];
  transition.warn('event_unhandled', describeUnhandled(event));
}

/** A visit's steps end with it. A handler that has not begun waits again, and one that has must not begin twice. */
export function leaveHandler(transition: Transition): void {
  const { event: name, due = [], sent, refresh } = transition.visit.steps ?? {};
  if (name === undefined) return;
  transition.steps.event = undefined;
  // A request in flight is accounted for by its own result.
  const notRun = due.slice(sent && refresh !== 'due' ? 1 : 0).map(({ tool }) => tool);
  if (notRun.length === 0) return;
  if (sent || notRun.length < stepsFor(transition, name).length) report(transition, { name, notRun, begun: true });
  else transition.conversation.events = [name, ...transition.conversation.events];
}

/** Their senders were told that they were accepted, so the trace and staff must learn that they never ran. */
export function reportWaitingEvents(transition: Transition): undefined {
  leaveHandler(transition);
  for (const name of transition.state.conversation?.events ?? []) {
    report(transition, { name, notRun: stepsFor(transition, name).map(({ tool }) => tool), begun: false });
    transition.conversation.events = [];
  }
}
