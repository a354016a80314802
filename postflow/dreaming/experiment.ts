import { setImmediate as yieldToOthers } from 'node:timers/promises';
import type { CallState } from '../../engine/call/state.js';
import type { Plan } from '../../engine/plan/plan.js';
import type { CallRecord } from '../../engine/protocol/messages.js';
import { traceOf } from '../../engine/wording/sentences.js';
import type { World } from '../../simulator/types.js';
import type { Judge } from '../quality/tone.js';
import { hasSameEffects, heardAgain, stepThrough } from '../replay/rehear.js';
import { costOf, isOpen } from './goals.js';
import { secondsSooner } from './proposals/order.js';
import type { RecordedCall } from './recorded-calls.js';
import { simulateAgain } from './simulated-caller.js';
import { estimate, LEAST_UNITS, mean, verdictOf } from './statistics.js';
import type { CallEffect, Proposal, Trial } from './types.js';

export type Replayed =
  | { kind: 'same' }
  /** The call was made on another version, and left the baseline before the candidate made any difference. */
  | { kind: 'outdated' }
  /** `gain` is for that one decision, and null if it was no decision or the recording cannot judge it. */
  | { kind: 'departs'; departs: NonNullable<CallEffect['departs']>; gain: number | null };

/** What the Talker and the Director would be asked. Asked something else, they might have said something else. */
const promptsIn = ({ stage, jobs }: CallState): string =>
  JSON.stringify([stage.talk, jobs.filter((job) => job.kind === 'verdict' && job.request.role === 'director')]);

const heardUnder = (plan: Plan, { start, journal }: CallRecord) =>
  stepThrough({ start: { ...start, plan, flow: undefined }, journal }, heardAgain);

/** Replays one call under both plans, up to the first input after which its caller would have heard something else. */
function replayPair(call: RecordedCall, baseline: Plan, candidate: Plan): Replayed {
  const [old, changed] = [heardUnder(baseline, call.record), heardUnder(candidate, call.record)];
  const attempts = new Map(
    call.goals.flatMap((goal) => goal.attempts.map((attempt) => [attempt.seq, { goal, attempt }])),
  );
  for (const { input, before, events } of call.moments) {
    const [a, b] = [old.next().value, changed.next().value];
    if (!a || !b) break;
    const found = attempts.get(input.seq);
    const departs = { visit_id: before.visit.id, at_ms: Math.round(input.at - call.record.start.startedAt) };
    const [recordedWait, oldWait = 0, newWait = 0] = [before, a.before, b.before].map(
      ({ stage }) => stage.timer?.afterMs,
    );
    const waitMatters = (wait: number) => input.type === 'timeout' || (found?.attempt.thinkMs ?? 0) > wait;
    if (oldWait !== newWait && waitMatters(Math.min(oldWait, newWait))) return { kind: 'departs', departs, gain: null };
    if (!hasSameEffects(traceOf(a.events, baseline.language), b.events, candidate.language)) {
      const state = found && baseline.states[found.goal.state];
      const hasFallback = state?.kind === 'choose' && state.fallback !== undefined;
      const [was, now] = [a, b].map(({ input: heard }) =>
        'meaning' in heard && heard.meaning && found
          ? costOf(heard.meaning, found.attempt, found.goal, hasFallback)
          : undefined,
      );
      return { kind: 'departs', departs, gain: was === undefined || now === undefined ? null : was - now };
    }
    if (promptsIn(a.state) !== promptsIn(b.state)) return { kind: 'departs', departs, gain: null };
    const drifted = (recordedWait ?? 0) !== oldWait && waitMatters(oldWait);
    if (drifted || !hasSameEffects(events, a.events, baseline.language)) return { kind: 'outdated' };
  }
  return { kind: 'same' };
}

/** What all the experiments of one run share. */
export interface Setup {
  baseline: Plan;
  /** Calls that had no part in proposing anything. */
  calls: RecordedCall[];
  tried: number;
  judge?: Judge;
  /** The real Talker, for the calls whose tone is judged. */
  talk?(call: RecordedCall): World['talk'];
}

type Measure = 'decisions' | 'effort' | 'order' | 'tone' | 'models';

const CALLS_SHOWN = 20;
/** Each costs three requests to the judge. */
const MAX_JUDGED_CALLS = 60;
const MATCHING = ['aliases', 'examples', 'thresholds'];
const WORDING = ['prompt', 'reprompts', 'say', 'ask', 'hold', 'itemPrompt', 'verbatim', 'filler', 'holdLine'];
const FOR_TALKER = ['guidance', 'persona', 'goal', 'knowledge', 'exitSay', 'neverSay'];
const FOR_DIRECTOR = ['judge', 'hint'];

const REPLAY_NOTE =
  'Replay is evidence only up to the first point where a caller would have heard something else. Only that one decision is scored, against what the caller went on to choose.';
const SIMULATION_NOTE =
  'Replay is evidence only up to the first point where a caller would have heard something else. What follows rests on simulated callers, who repeat the recorded words, keys and thinking time, and do not react to wording.';
const CONVERSATION_NOTE =
  'The Director answers as it did then. A caller who ran out of turns while giving values is assumed to go on at the same pace.';

/** Fixed by what the patch touches, before any call is looked at, so that no one picks the measure that flatters. */
function measureFor(kind: Proposal['kind'], baseline: Plan, candidate: Plan): Measure {
  const sameBut = (keys: string[]) => {
    const text = (plan: Plan) =>
      JSON.stringify(plan, (key, value: unknown) => (['place', 'version', ...keys].includes(key) ? undefined : value));
    return text(baseline) === text(candidate);
  };
  if (kind === 'order') return 'order';
  if (sameBut(MATCHING)) return 'decisions';
  if (sameBut(['models', ...FOR_DIRECTOR])) return 'models';
  return sameBut([...WORDING, ...FOR_TALKER]) ? 'tone' : 'effort';
}

function remembered<Key extends object, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => {
    const value = known.get(key) ?? make(key);
    known.set(key, value);
    return value;
  };
}

// Simulations and replays repeat exactly, so each is made once for all the experiments that need it.
const simulationOf = remembered((call: RecordedCall) => remembered((plan: Plan) => simulateAgain(call, plan)));
const replayOf = remembered((call: RecordedCall) =>
  remembered((baseline: Plan) => remembered((candidate: Plan) => replayPair(call, baseline, candidate))),
);

interface Finding extends CallEffect {
  caller: string;
}

async function compare(
  call: RecordedCall,
  measure: Measure,
  baseline: Plan,
  candidate: Plan,
): Promise<Finding | undefined> {
  const replayed = replayOf(call)(baseline)(candidate);
  const finding = {
    id: call.id,
    caller: call.caller,
    ...(replayed.kind === 'departs' && { departs: replayed.departs }),
  };
  if (replayed.kind === 'same') return { ...finding, gain: 0 };
  if (measure === 'order') return { ...finding, gain: secondsSooner(call, baseline, candidate) };
  const effort = async (plan: Plan) => (await simulationOf(call)(plan)).effort;
  if (measure === 'effort') return { ...finding, gain: (await effort(baseline)) - (await effort(candidate)) };
  if (replayed.kind === 'outdated') return undefined;
  return { ...finding, gain: measure === 'decisions' ? replayed.gain : null };
}

/** Judges one changed call for each caller. The baseline is judged twice, which measures the judge's own noise. */
async function judgeTone(findings: Finding[], { baseline, calls, talk }: Setup, candidate: Plan, judge: Judge) {
  const changed = new Map(findings.filter(({ departs }) => departs).map((finding) => [finding.caller, finding]));
  const judged: Finding[] = [];
  const gaps: number[] = [];
  for (const finding of [...changed.values()].slice(0, MAX_JUDGED_CALLS)) {
    const call = calls.find(({ id }) => id === finding.id);
    if (!call) continue;
    const simulated = (plan: Plan) => (talk ? simulateAgain(call, plan, talk(call)) : simulationOf(call)(plan));
    const [was, now] = [await simulated(baseline), await simulated(candidate)];
    const [first, second, after] = [await judge(was.events), await judge(was.events), await judge(now.events)];
    gaps.push((first - second) ** 2 / 2);
    judged.push({ ...finding, gain: after - (first + second) / 2 });
  }
  return { judged, spread: Math.sqrt(mean(gaps)) };
}

const DESCRIPTIONS: Record<Measure, Pick<Trial, 'rests_on' | 'unit' | 'notes'>> = {
  decisions: { rests_on: 'replay', unit: 'turns saved per call', notes: [REPLAY_NOTE] },
  effort: { rests_on: 'simulated_callers', unit: 'turns saved per call', notes: [SIMULATION_NOTE] },
  order: {
    rests_on: 'simulated_callers',
    unit: 'seconds saved per call',
    notes: ['This rests on simulated callers, who answer as soon as they hear their option.'],
  },
  tone: {
    rests_on: 'simulated_callers',
    unit: 'points of tone, out of 10',
    notes: [
      SIMULATION_NOTE,
      'Only a trial on real callers (riff promote --share) can show whether new words are clearer.',
    ],
  },
  models: {
    rests_on: 'replay',
    unit: 'turns saved per call',
    notes: [
      'Replay gives recorded answers in place of a model, so it cannot judge another model or new words for the Director. Use riff certify to compare models, and riff promote --share to try the words.',
    ],
  },
};

/** Pairs a candidate with the baseline on each call. */
export async function experiment(setup: Setup, kind: Proposal['kind'], candidate: Plan): Promise<Trial> {
  const { baseline, calls, tried, judge } = setup;
  const measure = measureFor(kind, baseline, candidate);
  const notes = [...DESCRIPTIONS[measure].notes];
  let findings: Finding[] = [];
  for (const call of calls) {
    // A scheduled run shares its worker with other work.
    await yieldToOthers();
    const finding = await compare(call, measure, baseline, candidate);
    if (finding) findings.push(finding);
  }
  if (findings.length < calls.length)
    notes.push(
      `${calls.length - findings.length} calls were made on other versions and cannot be replayed this far. They are left out.`,
    );
  if (measure === 'tone' && judge) {
    const { judged, spread } = await judgeTone(findings, setup, candidate, judge);
    findings = judged;
    notes.push(`The judge's scores for one and the same call have a spread of ${spread.toFixed(1)} points.`);
  } else if (measure === 'tone') notes.push('No judge is set, so nothing scored the wording.');
  const unknown = findings.filter(({ gain }) => gain === null).length;
  if (unknown > 0 && measure === 'decisions')
    notes.push(
      `In ${unknown} changed calls the recording does not show what the caller wanted. They count as no gain.`,
    );

  const gain = estimate(
    findings.map(({ caller, gain }) => ({ unit: caller, value: gain ?? 0 })),
    tried,
  );
  if (gain.units < LEAST_UNITS)
    notes.push(`A verdict needs at least ${LEAST_UNITS} callers, and there were ${gain.units}.`);
  if (measure === 'effort' && calls.some(({ goals }) => goals.some(isOpen))) notes.push(CONVERSATION_NOTE);
  const changed = findings.filter(({ departs, gain }) => departs || gain).sort((a, b) => (b.gain ?? 0) - (a.gain ?? 0));
  const shown =
    changed.length > CALLS_SHOWN ? [...changed.slice(0, CALLS_SHOWN / 2), ...changed.slice(-CALLS_SHOWN / 2)] : changed;
  const count = (sign: number) => changed.filter(({ gain }) => Math.sign(gain ?? 0) === sign).length;
  return {
    ...DESCRIPTIONS[measure],
    verdict: verdictOf(gain),
    gain,
    tried,
    calls: { tested: findings.length, changed: changed.length, better: count(1), worse: count(-1) },
    simulated_calls: calls.some(({ simulated }) => simulated),
    behind: shown.map(({ caller: _caller, ...effect }) => effect),
    notes,
  };
}
