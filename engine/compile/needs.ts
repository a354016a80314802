import type { JsonObject } from '../json.js';
import type { Place, Plan, ToolSpec } from '../plan/plan.js';
import type { Draft } from './draft.js';

/** What a flow needs from outside its YAML. Paths start at the root flow's folder. */
export interface Needs {
  recordings: { file: string; place: Place }[];
  /** Data that the flow lists under `files`. */
  files: { file: string; place: Place }[];
  tools: NeededTool[];
}

export interface NeededTool {
  name: string;
  spec: ToolSpec;
  place: Place;
  /** The slots of the flow that uses it. */
  slots: Plan['slots'];
  uses: { with: JsonObject; placeOf(key?: string): Place }[];
}

export function needsOf(drafts: Draft[]): Needs {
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
