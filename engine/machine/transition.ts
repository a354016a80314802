import type { Conversation, Exchange, Steps } from '../call/conversation.js';
import type { Job } from '../call/job.js';
import type { Expectation, Listen } from '../call/listening.js';
import type { Stage } from '../call/stage.js';
import type { CallState, FormProgress, Reply, Visit } from '../call/state.js';
import type { StepEvent, TraceBody, Writer } from '../call/trace.js';
import { canonicalJson, isTruthy, type Json, type JsonObject, own, pickBy } from '../json.js';
import type { Expression, Field, Interrupt, Plan, PlanState, Prompt, Template, ValueTemplates } from '../plan/plan.js';
import { printAsPython } from '../python/values.js';
import { maskText, maskValues } from '../sealed.js';
import { evaluate, MAX_TEXT_CHARS, renderText, renderValues, type Scope, TemplateError } from '../templates/render.js';
import { builtIn, hasWords, type Speakable, type SpokenValue, VALUE_MARK } from '../wording/speakable.js';
import type { FixedName } from '../wording/speaking.js';
import { asSpeech, localeOf, scopeOf, spokenValueAt, textScopeOf, tryCondition } from './scope.js';

export interface Move {
  to: string;
  cause: string;
  /** On the way back from a detour. */
  form?: FormProgress;
  handling?: string[];
}

/** Where to go next. A handler that returns no move has set the stage, or left it as it was. */
export type Next = Move | undefined;

/** Blocks whose printed text a template can work on, so that their values must be in words at once. */
const REUSES_TEXT = /\{%[-+]?\s*(?:macro|call|filter|endset)\b/;

export const newVisit = (id: string, state: string, enteredAt: number, resumed = false): Visit => ({
  id,
  state,
  enteredAt,
  resumed,
  misses: 0,
  silences: 0,
  asks: 0,
  unconfirmed: [],
  declinedOffers: [],
  skipped: [],
  corrections: 0,
  holds: 0,
  doubts: 0,
});

/**
 * The work of applying one input. It owns shallow copies of the state, the visit and their records of conversation.
 * Everything deeper is replaced, never changed, so the state that was passed in stays as it was.
 */
export class Transition {
  readonly state: CallState;
  readonly events: StepEvent[] = [];
  /** Said ahead of whatever the next stage says. */
  lead: Speakable[] = [];
  /** The caller has cut in, so Says are passed over up to the next state that listens. */
  skipping = false;
  /** The job that the call was waiting for when the input came. */
  readonly awaitedBefore: string | undefined;

  constructor(
    readonly plan: Plan,
    state: CallState,
    /** A look ahead, whose result is thrown away. */
    readonly rehearsal = false,
  ) {
    const { visit, conversation } = state;
    this.state = { ...state, visit: { ...visit } };
    if (conversation) this.state.conversation = { ...conversation };
    if (visit.exchange) this.visit.exchange = { ...visit.exchange };
    if (visit.steps) this.visit.steps = { ...visit.steps };
    this.awaitedBefore = visit.awaitedJob;
  }

  get visit(): Visit {
    return this.state.visit;
  }

  get conversation(): Conversation {
    const { state } = this;
    const quietSince = state.now;
    state.conversation ??= {
      messages: [],
      failures: 0,
      quietSince,
      moves: [],
      notes: [],
      env: {},
      tried: {},
      events: [],
    };
    return state.conversation;
  }

  get exchange(): Exchange {
    this.visit.exchange ??= { turns: 0, lingered: 0, replied: false, keys: '', toReadBack: [] };
    return this.visit.exchange;
  }

  get steps(): Steps {
    this.visit.steps ??= { due: [], tries: 0 };
    return this.visit.steps;
  }

  /** The open job that the call is waiting for. */
  get awaitedJob(): Job | undefined {
    return this.state.jobs.find(({ id }) => id === this.visit.awaitedJob);
  }

  /** Undefined before the start state is entered. */
  get here(): PlanState | undefined {
    return own(this.plan.states, this.visit.state);
  }

  emit(body: TraceBody): undefined {
    this.events.push({ ...body, seq: this.state.seq, at: this.state.now, visit_id: this.visit.id });
  }

  warn(code: string, message: string): undefined {
    this.emit({ type: 'warning', code, message });
  }

  ignore(reason: string, { key, text }: Partial<Reply>): undefined {
    this.emit({ type: 'input_ignored', reason, heard: key ?? text ?? '' });
  }

  scope(extra?: Scope): Scope {
    return scopeOf(this.plan, this.state, extra);
  }

  evaluate(expression: Expression, extra?: Scope): Json {
    return evaluate(expression, this.scope(extra), localeOf(this.plan));
  }

  values(templates: ValueTemplates, extra?: Scope): JsonObject {
    return renderValues(templates, this.scope(extra), localeOf(this.plan));
  }

  words(template: Template, extra?: Scope, options = asSpeech(this.plan)): string {
    try {
      return renderText(template, textScopeOf(this.plan, this.state, extra), options);
    } catch (error) {
      if (!(error instanceof TemplateError && this.plan.templates?.neverFail)) throw error;
      this.warn('template_failed', maskText(error.message));
      return template.replace(/\{[{%#].*?(?:[}%#]\}|$)/gs, '');
    }
  }

  /** It never holds a sealed value. */
  wordsForModel(template: Template): string {
    const options = this.plan.templates?.rawForModels ? { print: printAsPython } : undefined;
    return maskText(this.words(template, {}, options)).trim();
  }

  /** A prompt, with its values left for the language pack to word. */
  speak(prompt: Prompt | Template | undefined, extra?: Scope): Speakable[] {
    if (!prompt) return [];
    const { text: template, file } = typeof prompt === 'string' ? { text: prompt, file: undefined } : prompt;
    const values: SpokenValue[] = [];
    let chars = 0;
    const print = (value: Json, path: string[] | undefined) => {
      // The interpreter's own limit sees only the mark.
      chars += JSON.stringify(value).length;
      if (chars > MAX_TEXT_CHARS) throw new TemplateError(`it makes more than ${MAX_TEXT_CHARS} characters`);
      values.push(spokenValueAt(this.plan, value, path));
      return VALUE_MARK;
    };
    const text = this.words(template, extra, { ...asSpeech(this.plan), ...(!REUSES_TEXT.test(template) && { print }) });
    // A template that failed part of the way has printed values that its plain words do not hold.
    if (!text.includes(VALUE_MARK)) values.length = 0;
    const given = { text, ...(values.length > 0 && { values }) };
    if (file !== undefined) return [{ ...given, file }];
    return hasWords(text) || values.some(({ value }) => hasSomethingToSay(value)) ? [given] : [];
  }

  guard(condition: Expression, extra?: Scope): boolean {
    const { value, reads } = tryCondition(this.plan, this.state, condition, extra);
    const result = isTruthy(value);
    const named = reads.map(([path, read]) => [path.join('.'), maskValues(read)]);
    this.emit({ type: 'guard_evaluated', condition, result, reads: Object.fromEntries(named) });
    return result;
  }

  slot(name: string): Json {
    return this.state.slots[name] ?? null;
  }

  emptyAmong(fields: Field[]): Field[] {
    return fields.filter(({ slot }) => this.slot(slot) === null);
  }

  /** The names for trying a value that is not in its slot yet. */
  trying(slot: string, value: Json): Scope {
    return { value, slots: { ...this.state.slots, [slot]: value } };
  }

  /** A new value empties the slots and results that depended on the old one. Those take nothing further with them. */
  write(slot: string, value: Json, writer: Writer): void {
    const old = this.slot(slot);
    if (canonicalJson(old) === canonicalJson(value)) return;
    this.state.slots = { ...this.state.slots, [slot]: value };
    this.emit({ type: 'slot_write', slot, old: maskValues(old), new: maskValues(value), writer });
    const stale = writer === 'clear' ? undefined : this.plan.slots[slot]?.invalidates;
    for (const name of stale ?? []) this.write(name, null, 'clear');
    if (stale) this.state.results = pickBy(this.state.results, (_result, name) => !stale.includes(name));
  }

  listenFor(expect: Expectation, which: 'all' | 'urgent' | 'none' = 'all'): Listen {
    const { language, timezone, interrupts } = this.plan;
    const names = which === 'none' ? [] : (this.here?.interrupts ?? []);
    const isOn = ({ name, unspoken, urgent }: Interrupt) =>
      names.includes(name) && (urgent ? !this.state.handling.includes(name) : which === 'all' && !unspoken);
    const listened = interrupts.flatMap((one): Listen['interrupts'] => {
      if (isOn(one)) return [one];
      if (!one.urgent || which === 'none' || names.includes(one.name) || this.state.handling.includes(one.name))
        return [];
      const subflow = one.name.slice(0, one.name.lastIndexOf('.'));
      const { key: _key, ...spoken } = one;
      return Object.hasOwn(this.state.visits, subflow) ? [{ ...spoken, begunIn: subflow }] : [];
    });
    return { language, timezone, expect, interrupts: listened };
  }

  /** Adds one of Riff's own sentences to the lead, once. */
  sayFirst(name: FixedName): void {
    if (!this.lead.some((one) => 'name' in one && one.name === name)) this.lead = [...this.lead, builtIn(name)];
  }

  setStage(stage: Omit<Stage, 'id' | 'visit'>): undefined {
    const speech = [...this.lead, ...stage.speech];
    this.lead = [];
    this.visit.doubt = undefined;
    this.state.stage = { ...stage, speech, id: `s${this.state.seq}`, visit: this.visit.id };
    this.state.speaking = speech.length > 0 || stage.talk !== undefined;
  }
}

function hasSomethingToSay(value: Json): boolean {
  if (value === null) return false;
  return typeof value === 'object' ? Object.values(value).some(hasSomethingToSay) : hasWords(String(value));
}
