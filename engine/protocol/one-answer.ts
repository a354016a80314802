import { type CallerEvent, type IgnoredReason, type InputBody, ignored, type LineEvent } from '../call/input.js';
import type { Expectation, Listen, Meaning } from '../call/listening.js';
import type { CallState } from '../call/state.js';
import { canonicalJson } from '../json.js';
import { openValues } from '../sealed.js';
import type { Interpreters } from './interpreting.js';
import { KeyedRepeat, keyingsOf, type Press } from './keyed-repeat.js';

/** A key and words this close together are one answer, if they mean the same. Dialling ahead is done one way. */
const TOGETHER_MS = 1200;
/** Several digits are seldom the same by chance, so their repeat may begin this late, and pause this long. */
const REPEAT_MS = 3000;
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

type Ignoring = IgnoredReason | undefined;
type Transcript = Extract<CallerEvent, { type: 'transcript' }>;

const namesInterrupt = (meaning: Meaning): boolean =>
  (meaning.kind === 'unsure' ? meaning.candidates : [meaning]).some(({ kind }) => kind === 'interrupt');

const isEntering = ({ stage: { listen } }: CallState): boolean =>
  listen.expect.kind === 'slot' && !!listen.expect.entry;

/** Finds the inputs that are part of an answer already taken, and so must not answer the next question. */
export class OneAnswer {
  private keys: (Answer & { key: string })[] = [];
  private words: (Answer & { takenAt: number }) | undefined;
  private repeat: KeyedRepeat | undefined;
  /** The start of the last keyed entry, as far as the caller has read it aloud. */
  private aloud = { digits: '', at: -Infinity };
  /** Part of the open entry may or may not have been a repeat, so it is to be read back. */
  private doubted = false;
  /** The last answer, while a `#` could still be its end. */
  private open: { at: number; by: 'last_key' | 'pause' | 'choice' } | undefined;
  /** When a question was last heard to its end. What begins after that is an answer to it. */
  private askedAt = -Infinity;

  constructor(
    private readonly tools: Interpreters,
    private readonly toInput: (state: CallState, event: LineEvent, now: number) => InputBody,
  ) {}

  /** Keys that were passed over as the start of a repeat, which this event shows to be none. They come before it. */
  released(state: CallState, event: LineEvent, now: number): Press[] {
    const { repeat } = this;
    if (!repeat?.keyed) return [];
    const paused = event.type === 'timeout' && event.timer === 'entry' && event.stage === state.stage.id;
    const goesOn =
      event.type === 'dtmf' ? this.continuesRepeat(state, event, now) : event.type !== 'transcript' && !paused;
    if (goesOn) return [];
    this.repeat = undefined;
    if (isEntering(state)) {
      const ends = paused || (event.type === 'dtmf' && event.key === '#');
      this.doubted ||= repeat.whole ? !ends : repeat.keyed.length > 1;
      return repeat.unproven;
    }
    // A caller whose key did nothing at a menu presses it again, but an entry must not lose its first digits.
    const begunEntry = state.stage.listen.expect.kind === 'slot' && now - repeat.at <= REPEAT_MS;
    return event.type === 'dtmf' && (begunEntry || now - repeat.at <= TOGETHER_MS) ? repeat.unproven : [];
  }

  private continuesRepeat(state: CallState, { key }: Press, now: number): boolean {
    const { repeat } = this;
    if (!repeat) return false;
    const waitedMs = now - repeat.at;
    // A mistyped repeat is still no answer to a menu, where its other keys could start the same payment again.
    const atMenu = state.stage.listen.expect.kind !== 'slot';
    if (atMenu && repeat.unproven.length > 0 && waitedMs <= TOGETHER_MS) return true;
    if (key === '#') return repeat.whole && !isEntering(state) && waitedMs <= REPEAT_MS;
    const length = repeat.lengthWith(key);
    if (length === 0) return false;
    if (length > 1 && isEntering(state)) return true;
    if (repeat.keyed) return waitedMs <= (repeat.whole ? TOGETHER_MS : REPEAT_MS);
    return this.follows(repeat.at, now, length > 1 ? REPEAT_MS : TOGETHER_MS);
  }

  /** The event as an input, or as a notice that it was ignored. */
  inputOf(state: CallState, event: LineEvent, now: number): InputBody {
    this.doubted &&= isEntering(state);
    const input = this.admit(state, event, now);
    if (!this.doubted || !('meaning' in input) || input.meaning?.kind !== 'values') return input;
    return { ...input, meaning: { ...input.meaning, unsure: true } };
  }

  private admit(state: CallState, event: LineEvent, now: number): InputBody {
    const input = this.toInput(state, event, now);
    if ((event.type !== 'dtmf' && event.type !== 'transcript') || input.type !== event.type) return input;
    const reason =
      event.type === 'dtmf'
        ? this.keyBelongsToAnswer(state, event, input.meaning, now)
        : this.wordsBelongToKeys(state, event, input.meaning, now);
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
    if (keys.some(({ meaning }) => meaning.kind !== 'partial')) return undefined;
    if (this.keyed().digits.endsWith(this.digitsIn(event.text, listen, now) ?? '#')) return undefined;
    const ahead = { keys: keys.length, overlaps: event.endedAt > first.at };
    const input = this.toInput(state, { ...event, ahead }, now);
    return input.type === 'transcript' && input.meaning.kind !== 'no_match' ? input : undefined;
  }

  private keyBelongsToAnswer(state: CallState, event: Press, meaning: Meaning, now: number): Ignoring {
    const { words, open } = this;
    this.words = this.open = undefined;
    if (this.continuesRepeat(state, event, now)) {
      if (event.key === '#') this.repeat = undefined;
      else this.repeat?.add(event, now);
      return 'same_answer';
    }
    this.repeat = undefined;
    if (event.key === '#' && open) {
      const sinceMs = now - open.at;
      const useless = meaning.kind === 'no_match' && (open.by !== 'choice' || sinceMs <= POUND_MS.always);
      const soon = open.by === 'last_key' && sinceMs <= POUND_MS.always;
      const overPrompt = open.by !== 'choice' && state.speaking && sinceMs <= POUND_MS.duringPrompt;
      if (useless || soon || overPrompt) return 'entry_complete';
    }
    if (!words || now <= words.at || !this.follows(words.takenAt, now)) return undefined;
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
    if (event.type === 'dtmf') {
      this.keys = [...this.keys, { ...answer, key: event.key }].slice(-KEYS_KEPT);
      this.aloud = { digits: '', at: -Infinity };
    } else if (input.type === 'transcript' && event.type === 'transcript') {
      [this.keys, this.words] = [input.ahead ? this.keys : [], { ...answer, takenAt: now }];
      this.repeat = input.ahead ? undefined : new KeyedRepeat(this.keyingsOf(answer, event.text, now), now);
    } else {
      // The pause that ends an entry is when its answer is taken.
      if (this.repeat) this.repeat.at = now;
      const last = this.keys.at(-1);
      if (last) this.keys = this.keys.with(-1, { ...last, at: now, meaning });
    }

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

  private follows(at: number, beganAt: number, withinMs = TOGETHER_MS): boolean {
    return beganAt - at <= withinMs && !(this.askedAt > at && this.askedAt <= beganAt);
  }

  private keyingsOf({ state, meaning }: Answer, text: string, now: number): string[] {
    const { listen } = state.stage;
    const expect = listen.expect.kind === 'yes_no' ? listen.expect.otherwise : listen.expect;
    if (expect.kind !== 'slot') return [];
    const { slot, shape } = expect.asked;
    if (meaning.kind === 'values') return keyingsOf(shape, openValues(this.tools.vault, meaning.values[slot] ?? null));
    if (meaning.kind !== 'partial') return [];
    const entry = String(openValues(this.tools.vault, meaning.entry));
    return [entry, text].flatMap((words) => this.digitsIn(words, listen, now) ?? []);
  }

  private wordsBelongToKeys(state: CallState, event: Transcript, meaning: Meaning, now: number): Ignoring {
    const last = this.keys.at(-1);
    if (!last) return undefined;
    const follows = this.follows(last.at, event.startedAt);
    const overtaker = this.keys.find(({ at }) => at > event.startedAt);
    if (follows && this.repeats(overtaker ?? last, event, now)) return 'same_answer';
    if (namesInterrupt(meaning)) return undefined;
    if (this.saysKeyedValue(state, last, event, now)) return 'same_answer';
    // Words that were all but over when a key answered their question were not meant for the next one.
    if (overtaker && event.endedAt <= last.at + TOGETHER_MS) return 'overtaken';
    return this.readsKeysAloud(state, last, event, now) ? 'same_answer' : undefined;
  }

  /** The keys of the last entry, and the state in which it was still empty. */
  private keyed(): { digits: string; from: CallState | undefined } {
    const first = this.keys.findLastIndex(({ state }) => !isEntering(state));
    const keys = this.keys.slice(Math.max(0, first));
    return { digits: keys.flatMap(({ key }) => (key === '#' ? [] : key)).join(''), from: keys[0]?.state };
  }

  /** Whether the words, as an answer by themselves, are the value that was keyed: "twenty dollars" after 20. */
  private saysKeyedValue(state: CallState, last: Answer, event: Transcript, now: number): boolean {
    const { digits, from } = this.keyed();
    const open = last.meaning.kind === 'partial' && isEntering(state);
    const soon = this.follows(last.at, event.startedAt, digits.length > 1 ? REPEAT_MS : TOGETHER_MS);
    if (!from || !(open || soon)) return false;
    const paused = open && this.toInput(state, { type: 'timeout', stage: state.stage.id, timer: 'entry' }, now);
    const meaning = paused && 'meaning' in paused ? paused.meaning : last.meaning;
    if (meaning?.kind !== 'values' || !this.repeats({ ...last, state: from, meaning }, event, now)) return false;
    this.doubted ||= !soon;
    return true;
  }

  /** Whether the words are just digits that were last keyed into an entry: its end, or the next piece from its start. */
  private readsKeysAloud(state: CallState, last: Answer, event: Transcript, now: number): boolean {
    const underWay = event.startedAt - this.aloud.at <= REPEAT_MS;
    if (!underWay && !this.follows(last.at, event.startedAt)) return false;
    const said = this.digitsIn(event.text, last.state.stage.listen, now);
    if (said === undefined) return false;
    const { digits } = this.keyed();
    const read = this.aloud.digits + said;
    const fromStart = digits.startsWith(read) && (read.length > 1 || read === digits);
    if (!fromStart) return !underWay && digits.endsWith(said);
    this.aloud = { digits: read, at: read === digits ? -Infinity : event.endedAt };
    // Only the start of an open entry may as well have been its next digits.
    this.doubted ||= read !== digits && isEntering(state);
    return true;
  }

  private digitsIn(text: string, listen: Listen, now: number): string | undefined {
    const shape = { type: 'digits', minLength: 1, maxLength: KEYS_KEPT } as const;
    const asked = { slot: 'keys', label: '', shape, sensitive: false };
    const expect: Expectation = { kind: 'slot', asked, others: [] };
    const asking = { ...listen, expect, interrupts: [] };
    const heard = this.tools.understand(asking, { kind: 'speech', text }, now);
    const read =
      heard.kind === 'partial'
        ? this.tools.understand({ ...asking, expect: { ...expect, entry: heard.entry } }, { kind: 'pause' }, now)
        : heard;
    const keys = read.kind === 'values' && !read.unsure && read.values.keys;
    return typeof keys === 'string' ? keys : undefined;
  }
}
