import type { JsonObject } from '../json.js';
import { type Models, PLAN_FORMAT, type Place, type Plan, type PlanState, type ToolSpec } from '../plan/plan.js';
import type { Spot } from './source/spot.js';

/** Stands for a state that could not be worked out. Its problem is reported, so the lint draws nothing from it. */
export const NOWHERE = '';

/** What is particular to a kind of state. */
export type StateBody<State = PlanState> = State extends PlanState
  ? Omit<State, 'name' | 'place' | 'subflow' | 'interrupts' | 'models'>
  : never;

/** The names that a template reads, checked once every declaration has been seen. */
export interface NameUse {
  spot: Spot;
  source: string;
  isCondition: boolean;
  paths: string[][];
  roots: readonly string[];
  /** The slot whose own `valid` this is. */
  validates?: string;
  /** A caller hears it. */
  spoken?: boolean;
}

export interface ToolUse {
  spot: Spot;
  tool: string;
  with: JsonObject;
  deadlineMs?: number;
  when: 'now' | 'after_call' | 'content';
}

/** The tool that a state runs while the flow waits, or '' if it runs none. */
export const toolRunBy = (state: PlanState | undefined): string =>
  state?.kind === 'do' && !state.defer && 'tool' in state.work ? state.work.tool : '';

export interface FlowUse {
  spot: Spot;
  /** A key of `Plan.flows`. */
  key: string;
  how: 'defer' | 'callback';
  /** The slots that it is given. */
  gives: string[];
}

export function emptyPlan(name: string): Plan {
  const declarations = { states: {}, slots: {}, interrupts: [], tools: {}, content: {}, afterCall: [], flows: {} };
  const locale = { language: 'en-US', timezone: 'UTC' };
  return { format: PLAN_FORMAT, name, version: '', start: NOWHERE, ...locale, needsCaller: true, ...declarations };
}

/** A plan being built, with what the lint needs and a plan does not keep. */
export class Draft {
  readonly stateSpots = new Map<string, Spot>();
  readonly toolSpots = new Map<string, Spot>();
  readonly names: NameUse[] = [];
  /** Slots named by a route's `requires`. */
  readonly required: { spot: Spot; slot: string }[] = [];
  readonly cleared: { spot: Spot; slot: string }[] = [];
  readonly toolUses: ToolUse[] = [];
  readonly flowUses: FlowUse[] = [];
  readonly recordings: { file: string; place: Place }[] = [];
  /** Data that the flow lists under `files`. */
  readonly files: { file: string; place: Place }[] = [];
  /** Its Collects ask even when their slots are filled, so none can be passed in silence. */
  asksWhenFilled = false;

  constructor(
    readonly plan: Plan,
    readonly spot: Spot,
  ) {}
}

/** What every flow of one compilation shares. */
export interface Project {
  models: Models;
  /** The name of a Playbook that has none and whose file is called `flow` or `playbook`. */
  folderName: string;
  exists(file: string): boolean;
  /** A file's top, or nothing if it could not be read, which is reported at `from`. Paths start at the root's folder. */
  open(file: string, from: Spot): Spot | undefined;
}

/** What a flow needs from outside its YAML. Paths start at the root flow's folder. */
export type Needs = ReturnType<typeof needsOf>;

export interface NeededTool {
  name: string;
  spec: ToolSpec;
  place: Place;
  /** The slots of the flow that uses it. */
  slots: Plan['slots'];
  uses: { with: JsonObject; placeOf(key?: string): Place }[];
}

export function needsOf(drafts: Draft[]) {
  return {
    recordings: drafts.flatMap(({ recordings }) => recordings),
    files: drafts.flatMap(({ files }) => files),
    tools: drafts.flatMap(({ plan, toolSpots, toolUses }) => {
      const tools = new Map<string, NeededTool>();
      for (const [name, { place }] of toolSpots) {
        const spec = plan.tools[name];
        if (spec) tools.set(name, { name, spec, place, slots: plan.slots, uses: [] });
      }
      for (const { tool, with: args, spot } of toolUses) {
        const placeOf = (key?: string) => (key === undefined ? spot.at('with') : spot.at('with').at(key)).place;
        tools.get(tool)?.uses.push({ with: args, placeOf });
      }
      return [...tools.values()];
    }),
  };
}
