import type { Listen } from '../../engine/call/listening.js';
import { optionsOf, sampleAnswers, waysToPick } from '../answers.js';
import type { Random } from '../random.js';
import type { Step } from '../steps.js';
import type { Caller } from '../types.js';
import { FAULT_KINDS, type Fault, type FaultInjector, type FaultKind, injectorFrom } from './injector.js';

type Range = [least: number, most: number];

/** How often each fault takes its chance in a call that is prone to it, and how many milliseconds it is. */
const ODDS: Record<FaultKind, { chance: number; ms?: Range; forMs?: Range }> = {
  latency: { chance: 1, ms: [10, 200] },
  jitter: { chance: 1, ms: [5, 120] },
  socket_drop: { chance: 0.6, ms: [0, 30_000], forMs: [100, 40_000] },
  other_gateway: { chance: 0.3, ms: [0, 30_000], forMs: [100, 3_000] },
  gateway_killed: { chance: 0.3, ms: [0, 30_000], forMs: [100, 40_000] },
  temporal_outage: { chance: 0.6, ms: [0, 30_000], forMs: [1_000, 40_000] },
  ack_lost: { chance: 0.3 },
  ack_late: { chance: 0.3, ms: [50, 3_000] },
  key_repeated: { chance: 0.4 },
  echo: { chance: 0.3, ms: [50, 400] },
  misheard: { chance: 0.4, ms: [0, 2] },
  interims: { chance: 0.9 },
  final_late: { chance: 0.5, ms: [300, 6_000] },
  final_lost: { chance: 0.5 },
  final_repeated: { chance: 0.5, ms: [10, 55_000] },
  recogniser_mute: { chance: 0.2 },
  recogniser_fails: { chance: 0.2 },
  render_slow: { chance: 0.4, ms: [300, 8_000] },
  render_fails: { chance: 0.2 },
  job_slow: { chance: 0.6, ms: [500, 16_000] },
  job_fails: { chance: 0.3 },
  talker_slow: { chance: 0.4, ms: [500, 12_000] },
  talker_fails: { chance: 0.3 },
  signal_lost: { chance: 0.2 },
  signal_unconfirmed: { chance: 0.2 },
  signal_slow: { chance: 0.3, ms: [20, 3_000] },
  poll_lost: { chance: 0.3 },
};
/** Each call is prone to only some faults, since with all of them at once no call would get far. */
const PRONE = 0.3;

const MOST_TURNS = 8;
const ASIDES = ['uh-huh', 'okay', 'hello?', 'hold on the dog is barking', 'what was that'];
const KEYS = [...'0123456789*#'];

/** Notes each fault that it deals in `dealt`. */
export function randomFaults(random: Random, dealt: Fault[]): FaultInjector {
  const prone = new Set(FAULT_KINDS.filter(() => random.chance(PRONE)));
  return injectorFrom((kind, nth) => {
    const { chance, ms, forMs } = ODDS[kind];
    if (!prone.has(kind) || !random.chance(chance)) return undefined;
    const fault = { kind, nth, ms: ms ? random.between(...ms) : 0, ...(forMs && { forMs: random.between(...forMs) }) };
    dealt.push(fault);
    return fault;
  });
}

function stray(random: Random): Step {
  return random.chance(0.5)
    ? { kind: 'press', keys: random.pick(KEYS) ?? '' }
    : { kind: 'say', text: random.pick(ASIDES) ?? '' };
}

function answer(random: Random, listen: Listen): Step {
  const alarms = listen.interrupts.flatMap(({ urgent, aliases }) => (urgent ? aliases : []));
  if (alarms.length > 0 && random.chance(0.2))
    return { kind: 'say', text: `${random.chance(0.8) ? 'no' : 'I have'} ${random.pick(alarms)} since this morning` };
  const roll = random.next();
  if (roll < 0.08) return { kind: 'silence' };
  if (roll < 0.16) return stray(random);
  const choice = random.pick(roll < 0.22 ? listen.interrupts : optionsOf(listen));
  const examples = choice?.examples.slice(0, 1).map((text): Step => ({ kind: 'say', text })) ?? [];
  return random.pick(choice ? [...waysToPick(choice), ...examples] : sampleAnswers(listen)) ?? stray(random);
}

/** Something done at any moment, whatever is playing. */
export function interruption(random: Random, listen: Listen | undefined): Step {
  const step: Step = random.chance(0.12)
    ? { kind: 'hangup' }
    : listen && random.chance(0.6)
      ? answer(random, listen)
      : stray(random);
  return { ...step, atMs: random.between(0, random.chance(0.3) ? 500 : 6_000) };
}

/** A caller who mostly answers what is asked, sometimes talks over the line, and leaves after a few turns. */
export function randomCaller(random: Random): Caller {
  let turnsLeft = random.between(1, MOST_TURNS);
  return ({ state: { stage } }) => {
    if (turnsLeft-- <= 0) return undefined;
    const steps = [answer(random, stage.listen)];
    while (turnsLeft > 0 && random.chance(0.4)) {
      turnsLeft--;
      steps.push(interruption(random, stage.listen));
    }
    return steps;
  };
}
