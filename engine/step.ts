import type { AudioDone, Input, InputBody, Notice } from './call/input.js';
import type { JobResult } from './call/job.js';
import { holdsTooMuch, MAX_CALL_MS, MAX_INPUTS } from './call/limits.js';
import type { Listen, Meaning } from './call/listening.js';
import type { Cause } from './call/outcomes.js';
import type { CallStart, CallState, Reply } from './call/state.js';
import type { StepEvent } from './call/trace.js';
import { urgentIn } from './call/urgent.js';
import { mapValues, valueAt } from './json.js';
import { obey } from './machine/commands.js';
import { hearInDoubt, keepForLater, raiseDoubt, resume, unanswered } from './machine/doubt.js';
import { apologise, endUnspoken, leaveBridged, lineGone } from './machine/ending.js';
import { isOutranked, takeUrgent } from './machine/interrupts.js';
import { isTransfer, recordResult } from './machine/jobs.js';
import { reportWaitingEvents } from './machine/kinds/talk/handlers.js';
import { rememberSpeech, rememberWords } from './machine/kinds/talk/memory.js';
import { answeredBy, attach, beep, begin } from './machine/opening.js';
import { follow } from './machine/routes.js';
import { respond, settle, speechEnded, timerFired, travel } from './machine/states.js';
import { type Next, newVisit, Transition } from './machine/transition.js';
import type { Plan } from './plan/plan.js';
import { upgradePlan } from './plan/upgrade.js';
import { maskText, maskValues } from './sealed.js';

/** The plan that a call runs, in today's format: the root, or one that it embeds. */
export function planOf({ plan, flow }: Pick<CallStart, 'plan' | 'flow'>): Plan {
  const root = upgradePlan(plan);
  const chosen = flow === undefined ? root : root.flows[flow];
  if (!chosen) throw new Error(`The flow "${plan.name}" does not include "${flow}".`);
  return chosen;
}

export function initialState(start: CallStart): CallState {
  const plan = planOf(start);
  const { language, timezone } = plan;
  const listen: Listen = { language, timezone, expect: { kind: 'nothing' }, interrupts: [] };
  return {
    call: { ...start.call, answeredBy: null },
    startedAt: start.startedAt,
    endsBy: start.startedAt + Math.min(start.maxDurationMs ?? MAX_CALL_MS, MAX_CALL_MS),
    config: start.config,
    content: start.content,
    phase: 'new',
    detectsMachine: start.detectsMachine ?? false,
    seq: 0,
    now: start.startedAt,
    visit: newVisit('', '', start.startedAt),
    stage: { id: 's0', visit: '', speech: [], bargeIn: false, listen, after: 'wait' },
    speaking: false,
    slots: mapValues(plan.slots, ({ initial }, name) => valueAt(start.slots, [name]) ?? initial ?? null),
    results: {},
    errors: {},
    visits: {},
    detours: [],
    handling: [],
    outranked: [],
    giveUpsInARow: 0,
    errorsInARow: 0,
    unattendedVisits: 0,
    lastHeardSeq: 0,
    jobs: [],
    jobCount: 0,
    settled: [],
    outcome: null,
  };
}

/** The one function that decides where a call goes. It has no clock, randomness or I/O, and never throws. */
export function step(plan: Plan, before: CallState, input: Input): { state: CallState; events: StepEvent[] } {
  const transition = new Transition(plan, before);
  const { state } = transition;
  state.seq = input.seq;
  // Gateways' clocks differ a little, and the call's must never run backwards.
  state.now = Math.max(before.now, input.at);
  attempt(transition, () => apply(transition, input));

  const limit = limitReached(plan, state);
  // A job begun by this input is seen through first, so that the caller hears its result.
  const busy = state.jobCount > before.jobCount;
  if (limit && !busy && state.phase === 'live' && state.outcome === null)
    apologise(transition, limit, 'mustEnd', limit === 'time_limit' ? allowedLength(state) : undefined);

  const { id, speech, talk, after } = state.stage;
  if (id !== before.stage.id && state.phase !== 'over') {
    const stamp = { seq: state.seq, at: state.now, visit_id: state.visit.id };
    transition.events.push({ type: 'stage_started', stage_id: id, speech, talker: !!talk, after, ...stamp });
  }
  return { state, events: transition.events };
}

function limitReached({ needsCaller }: Plan, state: CallState): Cause | undefined {
  if (state.seq >= MAX_INPUTS) return 'input_limit';
  if (needsCaller && state.now >= state.endsBy) return 'time_limit';
  return needsCaller && holdsTooMuch(state) ? 'size_limit' : undefined;
}

const allowedLength = ({ startedAt, endsBy }: CallState) =>
  `The limit is ${Math.round((endsBy - startedAt) / 600) / 100} minutes.`;

/** A failure takes `on_error` once. A second, with nothing from the caller between, ends the call politely. */
function attempt(transition: Transition, firstMove: () => Next): void {
  try {
    travel(transition, firstMove());
  } catch (error) {
    const { state, plan, here } = transition;
    const place = here ? `${here.place.file}:${here.place.line}: ` : '';
    const message = maskText(place + (error instanceof Error ? error.message : String(error)));
    transition.emit({ type: 'error', message });
    transition.skipping = false;
    const { onError } = plan;
    if (state.phase === 'over') return;
    if (onError && state.outcome === null && ++state.errorsInARow === 1)
      attempt(transition, () => follow(transition, onError, 'on_error'));
    else if (state.outcome === null) apologise(transition, 'flow_error', 'trouble', message);
    else endUnspoken(transition, state.outcome, message);
  }
}

const isUnderWay = ({ state }: Transition): boolean => state.phase !== 'over' && state.outcome === null;
/** Also while an End's own tools run, which is after the outcome has been fixed. */
const isHeldOpen = (transition: Transition): boolean =>
  isUnderWay(transition) || (transition.state.phase !== 'over' && transition.state.stage.after === 'wait');

function apply(transition: Transition, input: Input): Next {
  switch (input.type) {
    case 'attach':
      return attach(transition, input.transport);
    case 'dtmf':
    case 'transcript':
      return hear(transition, input);
    case 'audio_done':
      return audioDone(transition, input);
    case 'timeout':
      return timeout(transition, input);
    case 'result':
      return takeResult(transition, input.job, input.result);
    case 'answered_by':
      return answeredBy(transition, input.by);
    case 'beep':
      return beep(transition);
    case 'command':
      return obey(transition, input.command);
    case 'fault':
      transition.emit({ type: 'error', message: input.message });
      return isUnderWay(transition) ? apologise(transition, 'fault', 'trouble', input.message) : undefined;
    case 'hangup':
      // A message that said "no chest pain" must not be lost because its caller did not stay to be asked.
      if (transition.visit.doubt?.reply && transition.state.phase === 'live')
        travel(transition, resume(transition, transition.visit.doubt));
      lineGone(transition, input);
      return reportWaitingEvents(transition);
    case 'notice':
      return notice(transition, input);
  }
}

type CallerInput = Extract<InputBody, { type: 'dtmf' | 'transcript' }>;

function hear(transition: Transition, input: CallerInput): Next {
  const { state, visit } = transition;
  const { meaning } = input;
  const reply: Reply =
    input.type === 'dtmf' ? { meaning, key: input.key } : { meaning, text: input.text, startedAt: input.startedAt };
  record(transition, input);
  if (state.phase !== 'live') return transition.ignore(state.outcome === null ? 'not_started' : 'call_over', reply);
  const urgent = state.stage.after === 'leave' ? undefined : urgentIn(state.stage.listen, meaning);
  if (urgent === undefined && !visit.doubt) {
    if (state.outcome !== null) return transition.ignore('call_over', reply);
    if (state.speaking && !state.stage.bargeIn) return transition.ignore('no_barge_in', reply);
  }
  Object.assign(state, { lastHeardSeq: state.seq, unattendedVisits: 0, errorsInARow: 0 });
  if (visit.doubt) return hearInDoubt(transition, visit.doubt, reply);
  rememberWords(transition, reply.text ?? '');
  if (urgent === undefined) return respond(transition, reply);
  const otherwise = input.type === 'transcript' ? input.otherwise : undefined;
  if (meaning.kind !== 'interrupt') return raiseDoubt(transition, urgent, reply, otherwise);
  return isOutranked(transition, urgent)
    ? keepForLater(transition, urgent, reply, input.began === visit.id ? otherwise : undefined)
    : takeUrgent(transition, urgent, meaning.why, otherwise);
}

function record(transition: Transition, input: CallerInput): undefined {
  const common = { meaning: masked(input.meaning), causal_visit_id: input.began };
  if (input.type === 'dtmf') return transition.emit({ type: 'key_pressed', key: input.key, ...common });
  const { text, alternatives = [], confidence = null, source, startedAt: started_at, endedAt: ended_at } = input;
  transition.emit({ type: 'transcription', text, alternatives, confidence, source, started_at, ended_at, ...common });
}

function masked(meaning: Meaning): Meaning {
  if (meaning.kind === 'values') return { ...meaning, values: maskValues(meaning.values) };
  if (meaning.kind !== 'partial') return meaning;
  return { ...meaning, entry: maskText(meaning.entry), ...(meaning.held && { held: maskValues(meaning.held) }) };
}

function audioDone(transition: Transition, { stage, how, played }: AudioDone): Next {
  const { state } = transition;
  const stale = stage !== state.stage.id || state.phase === 'over';
  const clips = played.map(({ text, startedAt, playedMs, lengthMs, source }) => {
    return { text: maskText(text), started_at: startedAt, played_ms: playedMs, length_ms: lengthMs, source };
  });
  transition.emit({ type: 'audio_done', stage_id: stage, how, played: clips, stale });
  if (how === 'timer') transition.warn('acknowledgement_missing', 'The far end never reported the end of the audio.');
  rememberSpeech(transition, played);
  const finished = !stale && how !== 'cut';
  if (finished) state.speaking = false;
  return isHeldOpen(transition) && !transition.visit.doubt ? speechEnded(transition, finished, how) : undefined;
}

function timeout(transition: Transition, { stage, timer, meaning }: Extract<Input, { type: 'timeout' }>): Next {
  const { state } = transition;
  const { doubt } = transition.visit;
  const running = timer === 'deadline' ? state.stage.deadlineAt !== undefined : state.stage.timer?.name === timer;
  const stale = stage !== state.stage.id || !running || !(isHeldOpen(transition) || doubt);
  transition.emit({ type: 'timeout', stage_id: stage, timer, stale });
  if (stale) return undefined;
  if (doubt) return unanswered(transition, doubt);
  return state.phase === 'detecting' ? begin(transition) : timerFired(transition, timer, meaning);
}

function takeResult(transition: Transition, id: string, result: JobResult): Next {
  const bridged = result.status === 'ok' && transition.state.jobs.some((job) => job.id === id && isTransfer(job));
  if (!recordResult(transition, id, result)) return bridged ? leaveBridged(transition) : undefined;
  const { doubt } = transition.visit;
  if (!doubt || bridged) return settle(transition, result);
  transition.visit.doubt = { ...doubt, result };
  return undefined;
}

function notice(transition: Transition, input: Notice): undefined {
  if (input.about === 'model') transition.emit({ type: 'model_called', ...input.use });
  else if (input.about === 'ignored') transition.ignore(input.reason, { text: input.heard });
  else if (input.about === 'warning') transition.warn(input.code, input.message);
  else transition.emit({ type: 'gap', reason: input.reason });
}
