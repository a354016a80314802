import { type CallQuality, type Counts, noCounts } from '../../adapters/database/quality.js';
import { standingOf } from '../../engine/call/outcomes.js';
import type { TraceEvent } from '../../engine/call/trace.js';
import { MASK } from '../../engine/sealed.js';
import { type EventOf, groupBy, ofType, stateOf } from '../debugger/timeline.js';

export type CallerEvent = EventOf<'key_pressed' | 'transcription'>;

/** Past this, a caller wonders whether they were heard. */
const SLOW_REPLY_MS = 1500;
/** About one sentence: long enough to hear that this is the wrong place. */
const AT_ONCE_MS = 6000;
const MAX_UNMATCHED_PER_CALL = 20;
const MAX_UNMATCHED_CHARACTERS = 80;

export const isCallerEvent = (event: TraceEvent): event is CallerEvent =>
  event.type === 'key_pressed' || event.type === 'transcription';
/** The option or item that a move was for. */
export const pickOf = ({ cause }: { cause: string }) => /^(?:option|item):(.*)$/.exec(cause)?.[1];
const beganAt = (event: CallerEvent): number => (event.type === 'transcription' ? event.started_at : event.at);

/** The numbers of the inputs that picked an option which the caller then backed out of. */
export function regrettedPicks(events: TraceEvent[]): Set<number> {
  const inputs = events.filter(isCallerEvent);
  const moves = groupBy(ofType(events, 'transition_committed'), ({ seq }) => seq);
  const picks = ofType(events, 'transition_verdict').filter(({ winner }) => winner !== null);
  const regretted = picks.filter((pick, index) => {
    const reaction = inputs.find(({ seq }) => seq > pick.seq);
    const menu = stateOf(pick.visit_id);
    if (!reaction || beganAt(reaction) - pick.at > AT_ONCE_MS || stateOf(reaction.visit_id) === menu) return false;
    if (!moves.get(reaction.seq)?.some(({ to }) => to === menu)) return false;
    // Going back to hear the same thing again, or to say goodbye, is no regret.
    const next = picks.slice(index + 1).find(({ visit_id }) => stateOf(visit_id) === menu);
    const move = moves.get(pick.seq)?.find(({ from_visit_id }) => from_visit_id === pick.visit_id);
    return next?.winner !== pick.winner && move !== undefined && pickOf(move) !== undefined;
  });
  return new Set(regretted.map(({ seq }) => seq));
}

/** Numbers are dropped, as they may be personal and are never a missing alias. */
const plainWords = (text: string): string =>
  text
    .toLowerCase()
    .replace(/\S+@\S+|\d+/g, '#')
    .replace(/[^\p{L}#' ]+/gu, ' ')
    .replace(/\s+/g, ' ')
    .trim()
    .slice(0, MAX_UNMATCHED_CHARACTERS);

function countReplies(events: TraceEvent[], turns: CallerEvent[], at: (event: TraceEvent) => Counts): void {
  const starts = ofType(events, 'audio_done').flatMap(({ played }) => played.map(({ started_at }) => started_at));
  for (const [index, turn] of turns.entries()) {
    const reply = starts.find((start) => start >= turn.at);
    if (reply === undefined || reply > (turns[index + 1]?.at ?? reply)) continue;
    const delay = reply - (turn.type === 'transcription' ? turn.ended_at : turn.at);
    const counts = at(turn);
    counts.replies++;
    counts.delay_ms += delay;
    counts.slow_replies += Number(delay > SLOW_REPLY_MS);
  }
}

/** A call's quality, from its trace alone. */
export function measure(events: TraceEvent[]): CallQuality {
  const states = new Map<string, Counts>();
  const at = ({ visit_id }: TraceEvent): Counts => {
    const state = stateOf(visit_id);
    const counts = states.get(state) ?? noCounts();
    if (state) states.set(state, counts);
    return counts;
  };
  const ignored = new Set(ofType(events, 'input_ignored').map(({ seq }) => seq));
  const inputs = events.filter(isCallerEvent).filter(({ seq }) => !ignored.has(seq));
  // The keys of one entry are one turn.
  const turns = inputs.filter(
    ({ meaning, visit_id }, index) =>
      meaning.kind !== 'partial' || meaning.ask !== undefined || inputs[index + 1]?.visit_id !== visit_id,
  );
  const regretted = regrettedPicks(events);
  const menus = new Set(
    ofType(events, 'transition_committed').flatMap(({ kind, to }) => (kind === 'choose' ? to : [])),
  );

  for (const turn of turns) at(turn).turns++;
  countReplies(events, turns, at);
  for (const event of events) {
    if (event.type === 'transition_committed') at(event).visits++;
    else if (event.type === 'model_called') at(event).cost_usd += event.cost_usd ?? 0;
    else if (event.type === 'confirmation') {
      at(event).confirmations++;
      at(event).refusals += Number(!event.yes);
    } else if (event.type === 'reprompt' || event.type === 'gave_up') {
      at(event).no_inputs += Number(event.reason === 'no_input');
      at(event).no_matches += Number(event.reason === 'no_match' || event.reason === 'invalid');
    } else if (event.type === 'transition_verdict' && event.winner !== null && menus.has(stateOf(event.visit_id))) {
      at(event).picks++;
      at(event).went_back += Number(regretted.has(event.seq));
    }
  }

  const [ending] = ofType(events, 'call_ended');
  // `on_give_up` often leads to an ordinary goodbye, which is no completion unless the caller got going again.
  const gaveUp = ofType(events, 'gave_up').find(
    ({ seq }) => !turns.some((turn) => turn.seq > seq && turn.meaning.kind !== 'no_match'),
  );
  const abandoned = ending?.outcome === 'caller_hung_up';
  const lastPlace = gaveUp ?? (abandoned ? ending : undefined);
  if (lastPlace) at(lastPlace).left++;

  const missed = ofType(turns, 'transcription')
    .filter(
      ({ meaning, text, visit_id }) => meaning.kind === 'no_match' && text !== MASK && menus.has(stateOf(visit_id)),
    )
    .map(({ visit_id, text }) => ({ state: stateOf(visit_id), text: plainWords(text) }))
    .filter(({ text }) => /\p{L}/u.test(text));
  const unmatched = [...new Map(missed.map((one) => [JSON.stringify(one), one])).values()].slice(
    0,
    MAX_UNMATCHED_PER_CALL,
  );
  return {
    completed: ending !== undefined && standingOf(ending.outcome) === 'finished' && !gaveUp,
    abandoned,
    states,
    unmatched,
  };
}
