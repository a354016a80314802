import type { Turn } from '../machine/turn.js';
import { conversationOf, exchangeOf, type UnhandledEvent, updateConversation, updateExchange } from './conversation.js';

const stepsFor = ({ plan }: Turn, name: string) =>
  plan.playbook?.handlers.find(({ event }) => event === name)?.steps ?? [];

/** One at a time, so that a pipeline that fails or moves the call takes no other event with it. */
export const isHandlerDue = (turn: Turn): boolean =>
  conversationOf(turn).events.length > 0 && exchangeOf(turn).steps.length === 0;

/** False if none is due. */
export function beginHandler(turn: Turn): boolean {
  const [event, ...events] = conversationOf(turn).events;
  if (event === undefined || !isHandlerDue(turn)) return false;
  updateConversation(turn, { events, moves: [] });
  updateExchange(turn, { event, steps: stepsFor(turn, event) });
  return true;
}

export const describeUnhandled = ({ name, notRun, begun }: UnhandledEvent): string =>
  begun
    ? `The event "${name}" was accepted, but its handler was stopped before it ran ${notRun.join(', ')}.`
    : `The event "${name}" was accepted, but the call ended before its handler ran.`;

function report(turn: Turn, event: UnhandledEvent): void {
  updateConversation(turn, { unhandled: [...(conversationOf(turn).unhandled ?? []), event] });
  turn.emit({ type: 'warning', code: 'event_unhandled', message: describeUnhandled(event) });
}

/** A visit's steps end with it. A handler that has not begun waits again, and one that has must not begin twice. */
export function leaveHandler(turn: Turn): void {
  const { event: name, steps, awaits, refresh } = exchangeOf(turn);
  if (name === undefined) return;
  updateExchange(turn, { event: undefined });
  // A request in flight is accounted for by its own result.
  const notRun = steps.slice(awaits === 'tool' && refresh !== 'due' ? 1 : 0).map(({ tool }) => tool);
  if (notRun.length === 0) return;
  if (awaits === 'tool' || notRun.length < stepsFor(turn, name).length) report(turn, { name, notRun, begun: true });
  else updateConversation(turn, { events: [name, ...conversationOf(turn).events] });
}

/** Their senders were told that they were accepted, so the trace and staff must learn that they never ran. */
export function reportWaitingEvents(turn: Turn): void {
  leaveHandler(turn);
  for (const name of conversationOf(turn).events) {
    report(turn, { name, notRun: stepsFor(turn, name).map(({ tool }) => tool), begun: false });
    updateConversation(turn, { events: [] });
  }
}
