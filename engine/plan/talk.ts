import type { CollectState, EndState, Expression, PlanState, Prompt, Route, Template } from './plan.js';

/** What all the open conversation in a plan shares. A plan has it if any of its states has `talk`. */
export interface TalkSettings {
  /** Opens every prompt to the Talker. */
  persona: string;
  /** For the states whose `knowledge` is true. */
  knowledge?: Template;
  filler: string;
  holdLine: string;
  /** The silence between one line of waiting and the next. */
  holdAfterMs: number;
  verdictDeadlineMs: number;
}

/** Makes a Collect an open conversation, or has the Talker word an End. */
export interface Talk {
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
  /** Only the ids in this list of a tool's result are taken. */
  among?: { result: string; list: string; name: string; id: string };
}

/** `to` absent: go on to the next step if `carryOn`, else the state's failure path. */
export interface StepFailure {
  retries: number;
  to?: string;
  carryOn?: boolean;
}

export interface ToolStep {
  tool: string;
  /** Absent for `on_enter`, whose failures are stored and never route. */
  pipeline?: string;
  onOk?: string;
  /** By HTTP status, or `failed` for any other. */
  onFailure: Record<string, StepFailure>;
}

export interface PlaybookTool {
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

/** In a plan that has this, conditions are Python's and templates see a Playbook's names. */
export interface Playbook {
  views: Record<string, Expression>;
  /** Only the values that conditions read. Tools read the rest from the file, so that it enters no history. */
  env: Record<string, string>;
  tools: Record<string, PlaybookTool>;
  /** Slots, and the slots and results that a change to each empties. */
  invalidates: Record<string, string[]>;
  /** A pipeline's step that gets this status runs this tool, and is tried once more. */
  refresh?: { status: number; tool: string };
  handlers: { event: string; steps: ToolStep[] }[];
}

export type TalkingCollect = CollectState & { talk: Talk };
export type TalkState = TalkingCollect | (EndState & { talk: Talk });

export const isTalking = (state: PlanState | undefined): state is TalkState =>
  (state?.kind === 'collect' || state?.kind === 'end') && state.talk !== undefined;

export const stepTargets = (steps: ToolStep[]): Route[] =>
  steps
    .flatMap(({ onOk, onFailure }) => [onOk, ...Object.values(onFailure).map(({ to }) => to)])
    .flatMap((to) => (to ? { to } : []));

/** The ways out that `talk` adds to a state's `next`. */
export const talkRoutes = ({ auto, onward, onFailure = [], steps }: Talk): Route[] => [
  ...[auto ?? [], onward ?? []].flat(),
  ...onFailure,
  ...stepTargets(steps),
];
