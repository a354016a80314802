import type { CallState } from '../call-state.js';
import { type CallerEvent, type IgnoredReason, type InputBody, ignored, type LineEvent } from '../input.js';
import { canonicalJson } from '../json.js';
import type { Listen, Meaning, Understand } from '../listening.js';

/** A key and words this close together are one answer, if they mean the same. Dialling ahead is done one way. */
const TOGETHER_MS = 1200;
/** Callers end an entry with `#` out of habit: at once, or on finding the key while the next prompt plays. */
const POUND_MS = { always: 2500, duringPrompt: 6000 };
/** Longer than any card or account number. */
const KEYS_KEPT = 24;
/** Answers that nobody ends with `#` on purpose, so a `#` that means something next is meant. */
const SHORT_ANSWERS = ['enum', 'yes_no', 'name', 'email'];

/** An input that moved the call, when it ended, and the state that it answered. */
interface Answer {
  at: number;
  state: CallState;
  meaning: Meaning;
}

const isSame = ({ why: _a, ...a }: Meaning, { why: _b, ...b }: Meaning): boolean =>
  !['partial', 'no_match'].includes(a.kind) &&
  canonicalJson({ ...a, unsure: false }) === canonicalJson({ ...b, unsure: false });

type Transcript = Extract<CallerEvent, { type: 'transcript' }>;

const namesInterrupt = (meaning: Meaning): boolean =>
  (meaning.kind === 'unsure' ? meaning.candidates : [meaning]).some(({ kind }) => kind === 'interrupt');

/** Finds the inputs that are part of an answer already taken, and so must not answer the next question. */
export class OneAnswer {
  private keys: (Answer & { key: string })[] = [];
  private words: Answer | undefined;
  /** The last answer, while a `#` could still be its end. */
  private open: { at: number; by: 'last_key' | 'pause' | 'choice' } | undefined;
  /** When a question was last heard to its end. What begins after that is an answer to it. */
  private askedAt = -Infinity;

  constructor(
    private readonly understand: Understand,
    private readonly toInput: (state: CallState, event: LineEvent, now: number) => InputBody,
  ) {}

  /** The event as an input, or as a notice that it was ignored. */
  inputOf(state: CallState, event: LineEvent, now: number): InputBody {
    const input = this.toInput(state, event, now);
    if ((event.type !== 'dtmf' && event.type !== 'transcript') || input.type !== event.type) return input;
    const reason = this.reasonToIgnore(state, event, input.meaning, now);
    const late = event.type === 'transcript' && reason !== 'same_answer' && !namesInterrupt(input.meaning);
    const inOrder = late ? this.aheadOfKeys(state, event, now) : undefined;
    return inOrder ?? (reason ? this.toInput(state, ignored(event, reason), now) : input);
  }

  /** Digits that were spoken before the keys of an open entry, and recognised after them, belong ahead of those keys. */
  private aheadOfKeys(state: CallState, event: Transcript, now: number): InputBody | undefined {
    const { listen } = state.stage;
    const keys = this.keys.filter(({ at }) => at > event.startedAt);
    const [first] = keys;
    if (!first || listen.expect.kind !== 'slot' || !listen.expect.entry) return undefined;
    if (keys.some(({ meaning }) => meaning.kind !== 'partial') || this.readsKeysAloud(event.text, listen, now))
      return undefined;
    const ahead = { keys: keys.length, overlaps: event.endedAt > first.at };
    const input = this.toInput(state, { ...event, ahead }, now);
    return input.type === 'transcript' && input.meaning.kind !== 'no_match' ? input : undefined;
  }

  private reasonToIgnore(
    state: CallState,
    event: CallerEvent,
    meaning: Meaning,
    now: number,
  ): IgnoredReason | undefined {
    if (event.type === 'transcript') return this.wordsBelongToKeys(event, meaning, now);
    const { words, open } = this;
    this.words = this.open = undefined;
    if (event.key === '#' && open) {
      const sinceMs = now - open.at;
      const useless = meaning.kind === 'no_match' && (open.by !== 'choice' || sinceMs <= POUND_MS.always);
      const soon = open.by === 'last_key' && sinceMs <= POUND_MS.always;
      const overPrompt = open.by !== 'choice' && state.speaking && sinceMs <= POUND_MS.duringPrompt;
      if (useless || soon || overPrompt) return 'entry_complete';
    }
    if (!words || now <= words.at || !this.follows(words, now)) return undefined;
    return this.repeats(words, event, now) ? 'same_answer' : undefined;
  }

  /** Told of every input that is applied. */
  applied(before: CallState, after: CallState, input: InputBody, event: LineEvent): void {
    const { now } = after;
    if (input.type === 'audio_done' && !after.speaking && after.stage.after === 'listen') this.askedAt = now;
    if (!('meaning' in input) || !input.meaning) {
      if (input.type === 'timeout' && input.timer === 'no_input') this.open = undefined;
      return;
    }
    const { meaning } = input;
    const { expect } = before.stage.listen;
    const missed = meaning.kind === 'no_match' && expect.kind !== 'open';
    if (missed || after.stage.id === before.stage.id) return;
    const at = input.type === 'transcript' ? input.endedAt : now;
    const answer = { at, state: before, meaning };
    if (event.type === 'dtmf') this.keys = [...this.keys, { ...answer, key: event.key }].slice(-KEYS_KEPT);
    else if (input.type === 'transcript') [this.keys, this.words] = [input.ahead ? this.keys : [], answer];

    const unfinished = meaning.kind === 'partial' || Boolean(after.visit.exchange?.keys);
    const entered = meaning.kind === 'values' || meaning.kind === 'invalid';
    const long = expect.kind === 'slot' && !SHORT_ANSWERS.includes(expect.asked.shape.type);
    const by = entered && event.type === 'dtmf' ? 'last_key' : entered && long ? 'pause' : 'choice';
    this.open = unfinished || (event.type === 'dtmf' && event.key === '#') ? undefined : { at, by };
  }

  private repeats({ state, meaning }: Answer, event: CallerEvent, now: number): boolean {
    const then = this.toInput(state, event, now);
    return 'meaning' in then && then.meaning !== undefined && isSame(then.meaning, meaning);
  }

  private follows({ at }: Answer, beganAt: number): boolean {
    return beganAt - at <= TOGETHER_MS && !(this.askedAt > at && this.askedAt <= beganAt);
  }

  private wordsBelongToKeys(event: Transcript, meaning: Meaning, now: number): IgnoredReason | undefined {
    const last = this.keys.at(-1);
    if (!last || !this.follows(last, event.startedAt)) return undefined;
    const overtaker = this.keys.find(({ at }) => at > event.startedAt);
    if (this.repeats(overtaker ?? last, event, now)) return 'same_answer';
    if (namesInterrupt(meaning)) return undefined;
    // Words that were all but over when a key answered their question were not meant for the next one.
    if (overtaker && event.endedAt <= last.at + TOGETHER_MS) return 'overtaken';
    return this.readsKeysAloud(event.text, last.state.stage.listen, now) ? 'same_answer' : undefined;
  }

  /** Whether the words are just the digits that were last keyed into an entry. */
  private readsKeysAloud(text: string, listen: Listen, now: number): boolean {
    const visit = this.keys.at(-1)?.state.visit.id;
    const keyed = this.keys.flatMap(({ key, state }) => (state.visit.id === visit && key !== '#' ? key : [])).join('');
    return [...keyed].some((_, from) => {
      const digits = keyed.slice(from);
      const shape = { type: 'digits', minLength: digits.length, maxLength: digits.length } as const;
      const asked = { slot: 'keys', label: '', shape, sensitive: false };
      const expect = { kind: 'slot', asked, others: [] } satisfies Listen['expect'];
      const read = this.understand({ ...listen, expect, interrupts: [] }, { kind: 'speech', text }, now);
      return read.kind === 'values' && !read.unsure && read.values.keys === digits;
    });
  }
}
