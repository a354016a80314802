import type { Json, JsonObject } from '../json.js';
import type { Extraction, Playbook, Talk, TalkSettings } from './talk.js';

/** A plan is stored in every history, so a change that old plans cannot follow needs a new number. */
export const PLAN_FORMAT = 1;

/** A Jinja expression, without braces. */
export type Expression = string;
/** Jinja text. */
export type Template = string;
/** Data whose strings are templates. A string that is one `{{ expression }}` keeps its type. */
export type ValueTemplates = JsonObject;

/** A flow after compiling: plain JSON, subflows inlined, defaults applied, every target checked. */
export interface Plan {
  format: typeof PLAN_FORMAT;
  name: string;
  /** Content hash of the flow's files. Plans in `flows` carry their root's. */
  version: string;
  start: string;
  language: string;
  timezone: string;
  hours?: Hours;
  /** False for a flow of only Do, End and silent branches. */
  needsCaller: boolean;
  states: Record<string, PlanState>;
  slots: Record<string, SlotSpec>;
  interrupts: Interrupt[];
  tools: Record<string, ToolSpec>;
  content: Record<string, ContentSource>;
  afterCall: AfterCall[];
  onMachine?: string;
  onError?: Route[];
  talk?: TalkSettings;
  playbook?: Playbook;
  /**
   * On the root plan only: every flow reached by `defer`, `after_call` or `callback`, at any depth, keyed by its
   * path from the root flow's folder (`./dispatch.yaml`). The compiler rewrites references to these keys.
   */
  flows: Record<string, Plan>;
}

export type Weekday = 'mon' | 'tue' | 'wed' | 'thu' | 'fri' | 'sat' | 'sun';

export interface Hours {
  /** Minutes after local midnight, `[from, to)`. A range with `to` <= `from` runs into the next day. */
  days: Partial<Record<Weekday, [from: number, to: number][]>>;
  holidays: string[];
}

export interface Place {
  /** From the root flow's folder. */
  file: string;
  line: number;
}

/** Routes are tried in order, and the last has no `if`. `clear` comes before `set`. */
export interface Route {
  if?: Expression;
  to: string;
  set?: ValueTemplates;
  clear?: string[];
  /** Only in open conversation: a sentence for the Director in place of `if`, and slots that must be filled first. */
  judge?: string;
  requires?: string[];
}

/** With `file` (from the root flow's folder), a recording is played and `text` is its caption. */
export interface Prompt {
  text: Template;
  file?: string;
}

/** The ways to pick something. `name` is an alias too, and so is `key` spoken. */
export interface Phrasing {
  name: string;
  key?: string;
  aliases: string[];
  examples: string[];
}

export interface Option extends Phrasing, Route {}

export interface Interrupt extends Phrasing {
  /** A sentence for the Director. */
  judge?: string;
  /** Only the Director can fire it: its name is an id, not something that callers say. */
  unspoken?: boolean;
  /** Absent when `repeat` is set. */
  to?: string;
  resume: boolean;
  repeat: boolean;
  /** On in every state, and heard anywhere in an utterance, ahead of options and slots. */
  urgent?: boolean;
}

export type ModelRole = 'classifier' | 'director' | 'talker';
/** Each is `provider/model`, or a bare Gemini model name. */
export type Models = Partial<Record<ModelRole, string>>;

interface StateBase {
  /** States of an inlined subflow are named `verify.ask_code`. */
  name: string;
  place: Place;
  /** The name of the subflow state that this one was inlined from. */
  subflow?: string;
  /** Names of the interrupts that are on here. */
  interrupts: string[];
  /** No call gets here but by way of an urgent interrupt. */
  onlyWhenUrgent?: true;
  /** In a plan with urgent interrupts: it is a transfer, or leads to one with no question that any caller could reach. */
  beforeTransfer?: true;
  /** After the cascade: state, group, flow, project. */
  models: Models;
}

/** What Choose and Collect share. */
export interface Asking {
  reprompts: Prompt[];
  noInputAfterMs: number;
  attempts: number;
  onGiveUp?: Route[];
  bargeIn: boolean;
}

export interface SayState extends StateBase {
  kind: 'say';
  /** Absent in a silent branch. */
  say?: Prompt;
  bargeIn: boolean;
  next: Route[];
}

export interface ChooseState extends StateBase, Asking {
  kind: 'choose';
  prompt: Prompt;
  options: Option[];
  fallback?: 'model';
  list?: RuntimeList;
  /** Scores from 0 to 1 at which a match is taken, or asked about. Absent: the matcher's own. */
  thresholds?: Thresholds;
}

export interface Thresholds {
  accept?: number;
  confirm?: number;
}

export interface RuntimeList {
  from: Expression;
  label: Template;
  itemAliases: Template[];
  /** Sees `item`, and `key`, its number on the page. Absent: "Press 1 for LABEL." */
  itemPrompt?: Template;
  into: string;
  pageSize: number;
  next: Route[];
  onEmpty?: Route[];
}

export type SlotType =
  | { type: 'text' | 'name' | 'yes_no' | 'phone' | 'time' | 'email' | 'address' }
  | { type: 'number'; min?: number; max?: number }
  /** `currency` is an ISO 4217 code. Absent: that of the language's region. */
  | { type: 'money'; min?: number; max?: number; currency?: string }
  | { type: 'digits'; minLength: number; maxLength: number }
  /** In `pattern`, `A` is a letter, `9` a digit and `X` either. */
  | { type: 'code'; pattern?: string; minLength: number; maxLength: number }
  | { type: 'date'; range?: 'past' | 'future' }
  | { type: 'enum'; values: Phrasing[] };

export interface SlotSpec {
  /** Absent for a slot that only `set` or `into` declares. */
  shape?: SlotType;
  initial?: Json;
  /** May be given by whoever starts the call. */
  input: boolean;
  sensitive: boolean;
}

export interface Field {
  slot: string;
  shape: SlotType;
  /** Absent only where the Talker words the question. */
  ask?: Prompt;
  /** How a read-back names it. Defaults to the slot's name with spaces. */
  label: string;
  /** True: a stock read-back. A template: the author's own. */
  confirm: boolean | Template;
  required: boolean;
  sensitive: boolean;
  valid?: { if: Expression; otherwise: Template };
  offer?: { value: Template; ask: Template };
  endSilenceMs?: number;
  extraction?: Extraction;
}

export interface CollectState extends StateBase, Asking {
  kind: 'collect';
  fields: Field[];
  fresh: boolean;
  /** True: a stock read-back of every field. A template: the author's own. */
  review: boolean | Template;
  next: Route[];
  talk?: Talk;
}

export const BUILT_IN_TOOLS = ['transfer', 'sms', 'callback', 'wait', 'ask_staff'] as const;
export type BuiltInTool = (typeof BUILT_IN_TOOLS)[number];

/** A tool (declared or built in) or a key of `Plan.flows`. `with` sets a flow's slots. */
export type Work = ({ tool: string } | { flow: string }) & {
  with: ValueTemplates;
  /** Absent: a default that suits the tool and whether a caller waits. */
  deadlineMs?: number;
};

export interface DoState extends StateBase {
  kind: 'do';
  work: Work;
  /** Always true for a flow. */
  defer: boolean;
  hold?: Prompt;
  next: Route[];
  /** Absent: the call ends politely as `failed`. */
  onFailure?: Route[];
}

export interface EndState extends StateBase {
  kind: 'end';
  outcome: string;
  say?: Prompt;
  talk?: Talk;
}

export type PlanState = SayState | ChooseState | CollectState | DoState | EndState;

export type AfterCall = Work & { if?: Expression; place: Place };

export type ToolSpec = {
  /** On a module tool it is what `defineTool` says, unless the flow says otherwise. Older plans have only the flow's word. */
  idempotent?: boolean;
  /** The same request made again within this time is one request. */
  repeatWindowMs?: number;
} & (
  | { kind: 'module' /** From the root flow's folder. */; module: string; export: string }
  | { kind: 'http'; method: string; url: Template; headers: Record<string, Template>; playbook?: PlaybookRequest }
);

/** What a Playbook's HTTP tool adds. */
export interface PlaybookRequest {
  /** The file whose `env` the tool reads, from the root flow's folder. */
  file: string;
  body: JsonObject;
  /** Dotted paths into the reply that hold secrets. */
  sealed: string[];
}

export interface ContentSource {
  tool: string;
  with: ValueTemplates;
  /** Sees `result`. */
  text: Template;
  refreshMs: number;
  maxAgeMs: number;
  unavailable: string;
}
