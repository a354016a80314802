import type { Plan, Route } from '../../../engine/plan/plan.js';
import { isTalking, type TalkingCollect } from '../../../engine/plan/talk.js';
import { type Goal, isOpen, turnsIn, turnsPerValue } from '../goals.js';
import { exitConditionEdits, turnBudgetEdits } from '../places.js';
import type { FlowSource } from '../source.js';
import { quantile } from '../statistics.js';
import type { Proposal } from '../types.js';
import { type CallerAttempt, callersIn, LEAST_CALLERS } from './attempts.js';

const CALLERS_COVERED = 0.98;
/** The last turns of a budget, in which the Talker hurries the caller. Nobody who is getting on should meet them. */
const WRAP_UP_TURNS = 3;
const LEAST_CALLERS_TO_SHORTEN = 30;
/** An exit that waits for the caller's consent must never be taken for them. */
const CONSENT = /\b(confirm|agree|accept|consent|approv|authori[sz])/i;

const conversationsIn = (tries: CallerAttempt[]): CallerAttempt[] => [
  ...new Map(tries.filter(({ goal }) => isOpen(goal)).map((one) => [one.goal, one])).values(),
];

function neededAt({ fields }: TalkingCollect): string[] {
  const required = fields.filter((field) => field.required);
  return (required.length > 0 ? required : fields).map(({ slot }) => slot);
}

const missingAfter = ({ values, attempts }: Goal, slots: string[]): string[] =>
  slots.filter((slot) => (values[slot] ?? attempts[0]?.slots[slot] ?? null) === null);

/** More turns where callers were cut off while giving values. Fewer where those who use them all are getting nowhere. */
export function proposeTurnBudget(source: FlowSource, state: TalkingCollect, tries: CallerAttempt[]): Proposal[] {
  const conversations = conversationsIn(tries);
  const { maxTurns } = state.talk;
  // A call from before the budget was raised says nothing against the present one.
  const cutOff = conversations.filter(({ goal }) => goal.cutOff && turnsIn(goal).length >= maxTurns);
  const hurried = cutOff.filter(({ goal }) => turnsPerValue(goal) !== undefined);
  const finished = conversations.filter(({ goal }) => goal.ledTo);
  const wouldTake = ({ goal }: CallerAttempt) =>
    turnsIn(goal).length + (goal.cutOff ? missingAfter(goal, neededAt(state)).length * (turnsPerValue(goal) ?? 0) : 0);
  const enough = quantile([...hurried, ...finished].map(wouldTake), CALLERS_COVERED) + WRAP_UP_TURNS;
  const lengthen = callersIn(hurried) >= LEAST_CALLERS && enough > maxTurns;
  const shorten =
    hurried.length === 0 &&
    callersIn(cutOff) >= LEAST_CALLERS &&
    callersIn(finished) >= LEAST_CALLERS_TO_SHORTEN &&
    enough < maxTurns - 1;
  const edits = lengthen || shorten ? turnBudgetEdits(source, state, enough) : [];
  const reason = lengthen
    ? `${callersIn(hurried)} callers ran out of turns while they were still giving values.`
    : `${callersIn(cutOff)} callers used every turn and got nowhere, and those who finished did so much sooner.`;
  const title = `${state.name}: allow ${enough} turns in all, not ${maxTurns}`;
  return edits.length > 0 ? [{ kind: 'turn_budget', title, reason, edits, shadow: false }] : [];
}

/** Whether entering a state can run a tool before the caller has said anything more. */
function runsTool(plan: Plan, name: string, seen = new Set<string>()): boolean {
  const state = plan.states[name];
  if (!state || seen.has(name)) return false;
  if (isTalking(state) && state.talk.steps.length > 0) return true;
  const passesOn = state.kind === 'say' || (state.kind === 'collect' && state.talk?.auto);
  return Boolean(passesOn) && 'next' in state && state.next.some(({ to }) => runsTool(plan, to, seen.add(name)));
}

/** Where the Director keeps callers talking after they have given everything, and then sends them all the same way. */
export function proposeExitCondition(source: FlowSource, state: TalkingCollect, tries: CallerAttempt[]): Proposal[] {
  const slots = neededAt(state);
  const finished = conversationsIn(tries).filter(({ goal }) => goal.ledTo);
  const gaveAll = finished.filter(({ goal }) => missingAfter(goal, slots).length === 0);
  const wasKept = (goal: Goal) =>
    turnsIn(goal).some((turn) => !turn.gaveValue && slots.every((slot) => (turn.slots[slot] ?? null) !== null));
  const kept = callersIn(gaveAll.filter(({ goal }) => wasKept(goal)));
  const to = state.next[0]?.to;
  // A condition would move callers on before they could take another way out, or meet a rule's terms.
  const onlyMovesOn = ({ to: target, judge, set = {}, requires = [], takesPlainYes }: Route) =>
    target === to &&
    judge !== undefined &&
    !(CONSENT.test(judge) || takesPlainYes) &&
    Object.keys(set).length === 0 &&
    requires.every((slot) => slots.includes(slot));
  if (!to || slots.length === 0 || kept < LEAST_CALLERS || !state.next.every(onlyMovesOn)) return [];
  if (runsTool(source.plan, state.name) || runsTool(source.plan, to)) return [];
  const edits = exitConditionEdits(source, state, { slots, to, everyoneGaveAll: gaveAll.length === finished.length });
  const title = `${state.name}: go on to ${to} as soon as the caller has given ${slots.join(', ')}`;
  const reason = `${kept} callers were kept talking after they had given it all, and every one then went there.`;
  return edits.length > 0 ? [{ kind: 'exit', title, reason, edits, shadow: false }] : [];
}
