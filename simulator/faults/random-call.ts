import type { Listen } from '../../engine/call/listening.js';
import { optionsOf, sampleAnswers, waysToPick } from '../answers.js';
import type { Random } from '../random.js';
import type { Step } from '../steps.js';
import type { Caller } from '../types.js';
import { FAULT_KINDS, FAULTS, type Fault, type FaultInjector, injectorFrom, type Odds } from './injector.js';

/** Each call is prone to only some faults, since with all of them at once no call would get far. */
const PRONE = 0.3;

const MOST_TURNS = 8;
const ASIDES = ['uh-huh', 'okay', 'hello?', 'hold on the dog is barking', 'what was that'];
const KEYS = [...'0123456789*#'];

/** Notes each fault that it deals in `dealt`. */
export function randomFaults(random: Random, dealt: Fault[]): FaultInjector {
  const prone = new Set(FAULT_KINDS.filter(() => random.chance(PRONE)));
  return injectorFrom((kind, nth) => {
    const { chance, ms, forMs }: Odds = FAULTS[kind];
    if (!prone.has(kind) || !random.chance(chance)) return undefined;
    const fault = { kind, nth, ms: ms ? random.between(...ms) : 0, ...(forMs && { forMs: random.between(...forMs) }) };
    dealt.push(fault);
    return fault;
  });
}

function stray(random: Random): Step {
  if (random.chance(0.5)) return { kind: 'press', keys: random.pick(KEYS) ?? '' };
  return { kind: 'say', text: random.pick(ASIDES) ?? '' };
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
  const speak = () => (listen && random.chance(0.6) ? answer(random, listen) : stray(random));
  const step: Step = random.chance(0.12) ? { kind: 'hangup' } : speak();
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
