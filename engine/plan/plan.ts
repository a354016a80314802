import type { Json, JsonObject } from '../json.js';

/** A plan is stored in every history. A change that old plans cannot follow needs a new number, and `upgradePlan`. */
export const PLAN_FORMAT = 2;

/** A Jinja expression, without braces. A condition is in the plan's `conditionLanguage`. */
export type Expression = string;
/** Jinja text. */
export type Template = string;
/** Data whose strings are templates. A string that is one `{{ expression }}` keeps its type. */
export type ValueTemplates = JsonObject;

/** A flow after compiling: plain JSON, subflows inlined, defaults applied, every target checked. */
export interface Plan {
  format: number;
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
  /** Default: Jinja. In Python's subset, a condition that fails is false, where Jinja's is an error of the call. */
  conditionLanguage?: 'jinja' | 'python';
  templates?: TemplateRules;
  /** Values computed in Python's subset, which templates read as `views.NAME`. The Talker is told those that are not empty. */
  views?: Record<string, Expression>;
  /** The starting values of `env` that conditions read. Tools read the rest from the file, so it enters no history. */
  env?: Record<string, string>;
  /** By the name that a `ToolStep` gives. */
  stepTools?: Record<string, StepTool>;
  /** A pipeline's step that gets this status runs this tool, and is tried once more. */
  refresh?: { status: number; tool: string };
  /** Steps that run when an event is raised in a live call. */
  handlers?: { event: string; steps: ToolStep[] }[];
  /**
   * On the root plan only: every flow reached by `defer`, `after_call` or `callback`, at any depth, keyed by its
   * path from the root flow's folder (`./dispatch.yaml`). The compiler rewrites references to these keys.
   */
  flows: Record<string, Plan>;
}

/** How speech and guidance are filled in, where that is not the usual way. */
export interface TemplateRules {
  /** The only names that they see. */
  names?: string[];
  /** An empty slot is undefined, and not `none`. */
  omitsEmptySlots?: boolean;
  /** One that cannot be filled in gives its plain words and a warning, and is no error of the call. */
  neverFail?: boolean;
  /** Text for a model holds values as they are stored, and not as they are spoken. */
  rawForModels?: boolean;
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
  /** A plain "yes" takes it, with no model. */
  takesPlainYes?: boolean;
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
  /** Its detour ends after the caller's next turn, unless they ask for it again. */
  oneTurn?: boolean;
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
  /** The slots and results that are emptied when it gets another value. */
  invalidates?: string[];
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

/** What all the open conversation in a plan shares. A plan has it if any of its states has `talk`. */
export interface TalkSettings {
  /** Opens every prompt to the Talker. */
  persona: string;
  /** For the states whose `knowledge` is true. */
  knowledge?: Template;
  /** Absent: the built-in sentences `hold` and `stillWorking`. */
  filler?: string;
  holdLine?: string;
  /** The silence between one line of waiting and the next. */
  holdAfterMs: number;
  verdictDeadlineMs: number;
  /** Otherwise the Talker is told only the state's own slots, and whatever `guidance` prints. */
  talkerSeesAllSlots?: boolean;
  /** The Director may also fill other states' slots that a route here requires, and correct any that is filled. */
  directorFillsOtherSlots?: boolean;
  /** The Director is told whether each stored result is a success, and its status. */
  directorSeesResults?: boolean;
}

/** Makes a Collect an open conversation, or has the Talker word an End. */
export interface Talk {
  /** For both models. Absent: the Director is given the guidance in its place. */
  goal?: string;
  guidance: Template;
  knowledge?: Template | true;
  neverSay: string[];
  /** Under a hard gate the Talker waits for the Director's verdict. */
  gate: 'hard' | 'soft';
  /** Said in place of the Talker's words. */
  verbatim?: Prompt;
  /** Only fixed lines may be said. */
  strict?: boolean;
  /** The Talker sees only what has been said since this state was entered. */
  forgets?: boolean;
  /** An instruction for the Talker's first reply after a rule has led out of here. */
  exitSay?: Template;
  /** The caller's turn from which the Talker is told to wrap up, and the one after which the state is left. */
  wrapUpAt: number;
  maxTurns: number;
  /** Run on entry, in order. */
  steps: ToolStep[];
  /** Taken without waiting for the caller, if no condition holds. */
  auto?: Route;
  /** When the turns run out and what it requires is there. It is tried after `onFailure`. */
  onward?: Route;
  /** When the turns run out, the Director keeps failing, or a pipeline fails with no route of its own. */
  onFailure?: Route[];
}

/** What a Collect's field adds for the Director. */
export interface Extraction {
  hint?: string;
  /** Narrows a `number`, or replaces `text`. */
  json?: 'integer' | 'array' | 'object';
  allowEmpty?: boolean;
  /** `05/06/2026` is the fifth of June. Otherwise it is ambiguous, and is asked for again. */
  dayFirst?: boolean;
  /** Only the ids in this list of a tool's result are taken. */
  among?: { result: string; list: string; name: string; id: string };
}

/** `to` absent: go on to the next step if `carryOn`, else the state's failure path. */
export interface StepFailure {
  retries: number;
  to?: string;
  carryOn?: boolean;
}

/** A tool that runs within a visit, while the conversation goes on around it. */
export interface ToolStep {
  tool: string;
  /** Absent for `on_enter`, whose failures are stored and never route. */
  pipeline?: string;
  onOk?: string;
  /** By HTTP status, or `failed` for any other. */
  onFailure: Record<string, StepFailure>;
}

/** When a step calls a tool, what it sends, and where the reply is kept. */
export interface StepTool {
  when?: Expression;
  runOnce: boolean;
  /** It waits until the state's required slots are filled. */
  needsSlots: boolean;
  deadlineMs: number;
  /** What its templates read of `slots`, `results` and `env`, as a root and perhaps a name. Nothing else is sent. */
  reads: string[][];
  storeAs?: string;
  /** Names, and dotted paths into the reply. */
  slotUpdates: Record<string, string>;
  envUpdates: Record<string, string>;
}

export type AfterCall = Work & { if?: Expression; place: Place };

export type ToolSpec = ModuleSpec | HttpSpec;

interface ToolBase {
  /** On a module tool it is what `defineTool` says, unless the flow says otherwise. Older plans have only the flow's word. */
  idempotent?: boolean;
  /** The same request made again within this time is one request. */
  repeatWindowMs?: number;
}

/** Its paths start at the root flow's folder. */
export interface ModuleSpec extends ToolBase {
  kind: 'module';
  module: string;
  export: string;
  /** That of the flow file which declares the tool, and so of its data. Absent: the root flow's. */
  folder?: string;
}

export interface HttpSpec extends ToolBase {
  kind: 'http';
  method: string;
  url: Template;
  headers: Record<string, Template>;
  /** Templates for the body. The arguments are then not sent, but are what templates see: `{ slots, results, env }`. */
  body?: JsonObject;
  /** A file, from the root flow's folder, whose `env` holds defaults for the environment. */
  envFile?: string;
  /** An environment variable that, if set, replaces the url's origin. */
  originEnv?: string;
  /** Values print as Python prints them, and an unset variable as nothing unless it would choose the host or path. */
  dialect?: 'python';
  /** The value is `{ status, data }`, on a failure too. No redirect is followed, and no status is tried again. */
  rawReply?: true;
  /** Dotted paths into a raw reply's data that hold secrets. */
  sealed?: string[];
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
