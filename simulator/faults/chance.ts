import type { Listen } from '../../engine/call/listening.js';
import { optionsOf, sampleAnswers, waysToPick } from '../answers.js';
import { type Luck, luckFrom, MISHAP_KINDS, type Mishap, type MishapKind } from '../mishaps.js';
import type { Step } from '../steps.js';
import type { Caller } from '../types.js';
import type { Dice } from './dice.js';

type Range = [least: number, most: number];

/** How often each mishap takes its chance in a call that is prone to it, and how many milliseconds it is. */
const ODDS: Record<MishapKind, { chance: number; ms?: Range; forMs?: Range }> = {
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
/** Each call is prone to only some mishaps, since with all of them at once no call would get far. */
const PRONE = 0.3;

const MOST_TURNS = 8;
const ASIDES = ['uh-huh', 'okay', 'hello?', 'hold on the dog is barking', 'what was that'];
const KEYS = [...'0123456789*#'];

/** Notes each mishap that it deals in `dealt`. */
export function randomLuck(dice: Dice, dealt: Mishap[]): Luck {
  const prone = new Set(MISHAP_KINDS.filter(() => dice.chance(PRONE)));
  return luckFrom((kind, nth) => {
    const { chance, ms, forMs } = ODDS[kind];
    if (!prone.has(kind) || !dice.chance(chance)) return undefined;
    const mishap = { kind, nth, ms: ms ? dice.between(...ms) : 0, ...(forMs && { forMs: dice.between(...forMs) }) };
    dealt.push(mishap);
    return mishap;
  });
}

function stray(dice: Dice): Step {
  return dice.chance(0.5)
    ? { kind: 'press', keys: dice.pick(KEYS) ?? '' }
    : { kind: 'say', text: dice.pick(ASIDES) ?? '' };
}

function answer(dice: Dice, listen: Listen): Step {
  const alarms = listen.interrupts.flatMap(({ urgent, aliases }) => (urgent ? aliases : []));
  if (alarms.length > 0 && dice.chance(0.2))
    return { kind: 'say', text: `${dice.chance(0.8) ? 'no' : 'I have'} ${dice.pick(alarms)} since this morning` };
  const roll = dice.next();
  if (roll < 0.08) return { kind: 'silence' };
  if (roll < 0.16) return stray(dice);
  const choice = dice.pick(roll < 0.22 ? listen.interrupts : optionsOf(listen));
  const examples = choice?.examples.slice(0, 1).map((text): Step => ({ kind: 'say', text })) ?? [];
  return dice.pick(choice ? [...waysToPick(choice), ...examples] : sampleAnswers(listen)) ?? stray(dice);
}

/** Something done at any moment, whatever is playing. */
export function interruption(dice: Dice, listen: Listen | undefined): Step {
  const step: Step = dice.chance(0.12)
    ? { kind: 'hangup' }
    : listen && dice.chance(0.6)
      ? answer(dice, listen)
      : stray(dice);
  return { ...step, atMs: dice.between(0, dice.chance(0.3) ? 500 : 6_000) };
}

/** A caller who mostly answers what is asked, sometimes talks over the line, and leaves after a few turns. */
export function randomCaller(dice: Dice): Caller {
  let turnsLeft = dice.between(1, MOST_TURNS);
  return ({ state: { stage } }) => {
    if (turnsLeft-- <= 0) return undefined;
    const steps = [answer(dice, stage.listen)];
    while (turnsLeft > 0 && dice.chance(0.4)) {
      turnsLeft--;
      steps.push(interruption(dice, stage.listen));
    }
    return steps;
  };
}
