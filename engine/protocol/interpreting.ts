import type { InputBody, LineEvent } from '../call/input.js';
import {
  type Expectation,
  type Heard,
  type Listen,
  type Meaning,
  slotQuestions,
  type Understand,
} from '../call/listening.js';
import type { CallState } from '../call/state.js';
import { listenSince, urgentIn, withoutUrgent } from '../call/urgent.js';
import { isTruthy, type Json, type JsonObject, mapValues } from '../json.js';
import { tryCondition } from '../machine/scope.js';
import type { Plan } from '../plan/plan.js';
import { MASK, openValues, seal, type Vault } from '../sealed.js';
import { speakReadBack, speakValue } from '../wording/values.js';

export interface Interpreters {
  understand: Understand;
  vault: Vault;
}

/** Longer than anyone says in one breath. It bounds what a history can be made to hold. */
const MAX_TRANSCRIPT_CHARS = 2000;
const MAX_ALTERNATIVES = 5;

/** The brackets of a sealed token are dropped, so that a caller's words can never pass for one. */
const tidy = (text: string): string => text.slice(0, MAX_TRANSCRIPT_CHARS).replace(/[⟦⟧]/g, '').toWellFormed();

const holdsSecrets = (plan: Plan): boolean => Object.values(plan.slots).some(({ sensitive }) => sensitive);

/** Seals the sensitive ones among slot values that come from outside a call, such as an outbound call's inputs. */
export function sealSlots(plan: Plan, slots: JsonObject, vault: Vault, callId: string): JsonObject {
  return mapValues(slots, (value, name) => {
    const spec = plan.slots[name];
    if (!spec?.sensitive || value === null) return value;
    const spoken = speakValue(spec.shape, value, plan.language);
    const readBack = speakReadBack(spec.shape, value, plan.language);
    return seal(vault, callId, { value, spoken, ...(readBack !== spoken && { readBack }) });
  });
}

function protect(plan: Plan, state: CallState, meaning: Meaning, vault: Vault): Meaning {
  const callId = state.call.id;
  if (meaning.kind === 'partial') {
    const { entry, held } = meaning;
    const hidden = (value: Json) => seal(vault, callId, { value, spoken: '' });
    return { ...meaning, entry: entry && hidden(entry), ...(held !== undefined && { held: hidden(held) }) };
  }
  if (meaning.kind === 'invalid') return { ...meaning, reason: '' };
  // A reply quotes the caller.
  if (meaning.kind === 'clarify') return { kind: 'clarify', reply: '', why: meaning.why };
  if (meaning.kind !== 'values') return meaning;
  // Naming the interrupt would give away the key that is the value.
  const { orInterrupt, ...given } = meaning;
  for (const { slot, validIf } of slotQuestions(state.stage.listen.expect)) {
    const value: Json = meaning.values[slot] ?? null;
    if (validIf === undefined || value === null) continue;
    const slots = openValues(vault, { ...state.slots, [slot]: value });
    if (!isTruthy(tryCondition(plan, state, validIf, { slots, value }).value))
      return orInterrupt
        ? { kind: 'interrupt', name: orInterrupt, why: meaning.why }
        : { kind: 'invalid', slot, reason: '', why: meaning.why };
  }
  return { ...given, values: sealSlots(plan, meaning.values, vault, callId) };
}

/** The matcher needs a half-made entry, and a value that is being read back, in the clear. */
function opened(expect: Expectation, vault: Vault): Expectation {
  if (expect.kind === 'yes_no') return { ...expect, otherwise: opened(expect.otherwise, vault) };
  if (expect.kind !== 'slot') return expect;
  const { entry, held } = expect;
  return {
    ...expect,
    ...(entry && { entry: String(openValues(vault, entry)) }),
    ...(held !== undefined && { held: openValues(vault, held) }),
  };
}

function interpret(plan: Plan, state: CallState, heard: Heard, now: number, tools: Interpreters, listen: Listen) {
  const { understand, vault } = tools;
  const { sensitive } = state.stage;
  const { expect } = listen;
  if (!sensitive) {
    const meaning = understand(listen, heard, now);
    // A caller who knows the flow may key a secret ahead, while a tool runs or a notice plays.
    // Urgent words may stand anywhere in an utterance, so the rest of it may be one too.
    const whole = meaning.kind === 'interrupt' && (heard.kind === 'key' || urgentIn(listen, meaning) === undefined);
    return { meaning, secret: expect.kind === 'nothing' && !whole && holdsSecrets(plan) };
  }
  return {
    meaning: protect(plan, state, understand({ ...listen, expect: opened(expect, vault) }, heard, now), vault),
    secret: true,
  };
}

/** Turns what the line reports into an input: with its meaning, and with nothing sensitive left in the clear. */
export function toInput(plan: Plan, state: CallState, event: LineEvent, now: number, tools: Interpreters): InputBody {
  const read = (heard: Heard, listen = state.stage.listen) => interpret(plan, state, heard, now, tools, listen);
  switch (event.type) {
    case 'dtmf': {
      const { meaning, secret } = read({ kind: 'key', key: event.key });
      return { ...event, meaning, key: secret ? MASK : event.key };
    }
    case 'transcript': {
      const said = {
        text: tidy(event.text),
        alternatives: (event.alternatives ?? []).slice(0, MAX_ALTERNATIVES).map(tidy),
      };
      const heard = { kind: 'speech', ...said, confidence: event.confidence, ahead: event.ahead } as const;
      const listen = listenSince(state.stage.listen, event.began);
      const { meaning, secret } = read(heard, listen);
      const input = { ...event, meaning, ...(secret ? { text: MASK, alternatives: [] } : said) };
      // Words that take the call away from a secret are not kept, even sealed.
      if (urgentIn(listen, meaning) === undefined || (secret && meaning.kind === 'interrupt')) return input;
      return { ...input, otherwise: read(heard, withoutUrgent(listen)).meaning };
    }
    case 'timeout':
      if (event.timer !== 'entry' || event.stage !== state.stage.id) return event;
      return { ...event, meaning: read({ kind: 'pause' }).meaning };
    case 'notice':
      return event.about === 'ignored' ? { ...event, heard: holdsSecrets(plan) ? MASK : tidy(event.heard) } : event;
    default:
      return event;
  }
}
