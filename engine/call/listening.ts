import type { Json } from '../json.js';
import type { Phrasing, SlotType, Thresholds } from '../plan/plan.js';
import type { Speakable } from '../wording/speakable.js';

/** Everything needed to turn words or a key into a meaning, with no look at the plan. */
export interface Listen {
  language: string;
  timezone: string;
  expect: Expectation;
  /** The expectation's own options win over these, unless they are urgent. `begunIn` names a subflow that has been left. */
  interrupts: (Phrasing & { urgent?: boolean; begunIn?: string })[];
}

/** An option, or an item of a run-time list, whose first alias is its label. */
export interface Choice extends Phrasing {
  /** Its place among the choices just read out. */
  position?: number;
  /** The one date, as YYYY-MM-DD, that an item's data holds. */
  date?: string;
}

export type Expectation =
  /** Only interrupts mean anything. */
  | { kind: 'nothing' }
  /** `among` names the choices that the caller has just been asked about, if those were only some. */
  | { kind: 'option'; options: Choice[]; thresholds?: Thresholds; among?: string[]; form?: FormSlot[] }
  | {
      kind: 'slot';
      asked: SlotQuestion;
      /** The state's other empty slots, taken if they come in the same breath. */
      others: SlotQuestion[];
      /** What the last `partial` meaning held: keys or words so far. */
      entry?: string;
      /** The value that is being read back or offered, or the parts of one that have been given so far. */
      held?: Json;
      /** What the last `clarify` meaning held. */
      mentioned?: Mentioned;
      /** The day that the asked time is on, or the time that the asked day is for, if it has been given. */
      partner?: FormSlot;
    }
  /**
   * A yes or no question. An answer to `otherwise` counts too ("no, the weather"). Keys 1 and 2 mean yes and no,
   * unless an option of `otherwise` has a key, in which case keys keep their meaning there. An answer may echo `question`.
   */
  | { kind: 'yes_no'; otherwise: Expectation; question?: Speakable[]; form?: FormSlot[] }
  /** Any words will do: a model reads them. */
  | { kind: 'open' };

/** A slot of the form that is being read back or reviewed, for which the caller may give a new value. */
export interface FormSlot {
  asked: SlotQuestion;
  held: Json;
}

/** What an answer that was no value has settled, for reading the next one. */
export interface Mentioned {
  /** The day that a weekday counts from, after "Which day next week?". */
  from?: string;
  /** The values that "the first one" picks from, after "Which one?". */
  among?: Json[];
}

export interface SlotQuestion {
  slot: string;
  label: string;
  /** The question's template. A caller may echo its words. */
  ask?: string;
  shape: SlotType;
  sensitive: boolean;
  /** The date in the same Collect that this one follows. */
  after?: string;
  endSilenceMs?: number;
  /** "Skip", "none" or a lone `#` gives the value null. */
  optional?: boolean;
  /** A sensitive slot's `valid` condition, which the gateway must try before it seals the value. */
  validIf?: string;
}

export interface Utterance {
  text: string;
  /** Other readings, best first. */
  alternatives?: string[];
  /** From 0 to 1, where the recogniser gives one. */
  confidence?: number;
}

/** A recogniser's reading of one utterance. */
export interface Reading extends Utterance {
  utterance: number;
  /** An interim replaces all before it. An empty final means that nothing was said. */
  kind: 'interim' | 'final';
  /** `offline`, or a model's name. */
  source: string;
  /** The pause that this answers, when it is a full reading of the audio up to there. */
  pause?: number;
}

/** The voice detector's verdict on a stretch of the caller's audio. There is no hangover. */
export interface VoiceWindow {
  at: number;
  durationMs: number;
  speech: boolean;
}

/** Words that began before the last `keys` keys of an entry. With `overlaps`, they went on after the first of those. */
export interface Ahead {
  keys: number;
  overlaps: boolean;
}

export type Heard =
  | { kind: 'key'; key: string }
  | ({ kind: 'speech'; ahead?: Ahead } & Utterance)
  /** The caller stopped in the middle of an entry: make what can be made of it. */
  | { kind: 'pause' };

export interface Target {
  kind: 'option' | 'interrupt';
  name: string;
}

export type Sense =
  | Target
  /** One candidate gets "did you mean?", several get "which one?". */
  | { kind: 'unsure'; candidates: Target[] }
  /** With `unsure`, the asked slot is read back even without `confirm`. `orInterrupt` holds if `valid` refuses it. */
  | { kind: 'values'; values: Record<string, Json>; unsure?: boolean; orInterrupt?: string }
  /**
   * More is expected. `entry` and `held` come back in the next expectation. `ask` asks for a part that `held` lacks.
   * With `stalled`, the caller has asked for time.
   */
  | { kind: 'partial'; entry: string; stalled?: true; held?: Json; ask?: string }
  /** `reason` is a whole sentence for the caller, such as "February does not have 30 days." Empty: the field's own. */
  | { kind: 'invalid'; slot: string; reason: string }
  /**
   * Understood, but no answer: a negation, a range, a question. `reply` is said to the caller, and then the question
   * again, unless with `asks` the reply is a question itself. The first one costs no attempt. `mentioned` comes back in the
   * next expectation.
   */
  | { kind: 'clarify'; reply: string; asks?: true; mentioned?: Mentioned }
  | { kind: 'answer'; yes: boolean }
  /** "Hello?": the caller is there, and has not answered. */
  | { kind: 'check_in' }
  /** Words for a model, under an `open` expectation. */
  | { kind: 'words' }
  | { kind: 'no_match' };

/** Which rung of the ladder decided, and the best few scores. It never holds the caller's words or values. */
export interface Why {
  rung: string;
  scores?: { name: string; score: number }[];
}

export type Meaning = Sense & { why: Why };

/** `now` is epoch milliseconds, for "tomorrow". */
export type Understand = (listen: Listen, heard: Heard, now: number) => Meaning;

/** The slots that an answer may fill. */
export function slotQuestions(expect: Expectation): SlotQuestion[] {
  if (expect.kind === 'yes_no') return slotQuestions(expect.otherwise);
  return expect.kind === 'slot' ? [expect.asked, ...expect.others] : [];
}
