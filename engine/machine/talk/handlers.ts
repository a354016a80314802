import type { Transition } from '../transition.js';
import { conversationOf, exchangeOf, type UnhandledEvent, updateConversation, updateExchange } from './conversation.js';

const stepsFor = ({ plan }: Transition, name: string) =>
  plan.handlers?.find(({ event }) => event === name)?.steps ?? [];

/** One at a time, so that a pipeline that fails or moves the call takes no other event with it. */
export const isHandlerDue = (transition: Transition): boolean =>
  conversationOf(transition).events.length > 0 && exchangeOf(transition).steps.length === 0;

/** False if none is due. */
export function beginHandler(transition: Transition): boolean {
  const [event, ...events] = conversationOf(transition).events;
  if (event === undefined || !isHandlerDue(transition)) return false;
  updateConversation(transition, { events, moves: [] });
  updateExchange(transition, { event, steps: stepsFor(transition, event) });
  return true;
}

export const describeUnhandled = ({ name, notRun, begun }: UnhandledEvent): string =>
  begun
    ? `The event "${name}" was accepted, but its handler was stopped before it ran ${notRun.join(', ')}.`
    : `The event "${name}" was accepted, but the call ended before its handler ran.`;

function report(transition: Transition, event: UnhandledEvent): void {
  updateConversation(transition, { unhandled: [...(conversationOf(transition).unhandled ?? []), event] });
  transition.emit({ type: 'warning', code: 'event_unhandled', message: describeUnhandled(event) });
}

/** A visit's steps end with it. A handler that has not begun waits again, and one that has must not begin twice. */
export function leaveHandler(transition: Transition): void {
  const { event: name, steps, awaits, refresh } = exchangeOf(transition);
  if (name === undefined) return;
  updateExchange(transition, { event: undefined });
  // A request in flight is accounted for by its own result.
  const notRun = steps.slice(awaits === 'tool' && refresh !== 'due' ? 1 : 0).map(({ tool }) => tool);
  if (notRun.length === 0) return;
  if (awaits === 'tool' || notRun.length < stepsFor(transition, name).length)
    report(transition, { name, notRun, begun: true });
  else updateConversation(transition, { events: [name, ...conversationOf(transition).events] });
}

/** Their senders were told that they were accepted, so the trace and staff must learn that they never ran. */
export function reportWaitingEvents(transition: Transition): void {
  leaveHandler(transition);
  for (const name of conversationOf(transition).events) {
    report(transition, { name, notRun: stepsFor(transition, name).map(({ tool }) => tool), begun: false });
    updateConversation(transition, { events: [] });
  }
}
