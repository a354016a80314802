import { callerId, checkDestination, missingForDialling } from '../adapters/carriers/telephony.js';
import { browserPhoneStore } from '../adapters/database/browser-phone.js';
import { queryRecord } from '../adapters/temporal/call-runs.js';
import type { JsonObject } from '../engine/json.js';
import type { Command } from '../engine/machine/commands.js';
import type { Plan } from '../engine/plan/plan.js';
import { sealSlots } from '../engine/protocol/interpreting.js';
import type { CallRecord } from '../engine/protocol/messages.js';
import { callStartOptions, declineSignal } from '../workflows/messages.js';
import { CALL_WORKFLOW, callWorkflowId } from '../workflows/names.js';
import { callStart, newCallId } from './call-start.js';
import { pinnedTo, unlessGone } from './call-workflows.js';
import { askTemporal, sendCommand } from './commands.js';
import type { GatewayDependencies } from './dependencies.js';
import { Refusal } from './refusal.js';

export interface DialRequest {
  flow: string;
  to: string;
  /** Values for the slots that the flow marks `input: true`. */
  inputs?: JsonObject;
}

type ControlDependencies = Pick<
  GatewayDependencies,
  'client' | 'queues' | 'version' | 'catalog' | 'config' | 'telephony' | 'database' | 'vault'
>;

function checkInputs(plan: Plan, inputs: JsonObject): void {
  const taken = Object.keys(plan.slots).filter((name) => plan.slots[name]?.input);
  const unknown = Object.keys(inputs).find((name) => !taken.includes(name));
  if (unknown === undefined) return;
  const known = taken.length > 0 ? `Its inputs are ${taken.join(', ')}.` : 'Mark a slot `input: true` to make it one.';
  throw new Refusal(400, 'unknown_input', `The flow "${plan.name}" has no input "${unknown}". ${known}`);
}

/** What operators do to calls. It all goes through Temporal, so it works from any process, wherever the call is held. */
export function createCallControl(dependencies: ControlDependencies) {
  const { client, telephony, vault } = dependencies;
  const browserPhone = browserPhoneStore(dependencies.database);
  const handle = (id: string) => client.workflow.getHandle(callWorkflowId(id));

  const ask = <T>(request: () => Promise<T>) => askTemporal(client, request);

  /** A call's record so far, for as long as Temporal remembers it. */
  const record = (id: string): Promise<CallRecord | undefined> =>
    ask(() => unlessGone(queryRecord(client, callWorkflowId(id)), undefined));

  return {
    record,

    async dial({ flow, to, inputs = {} }: DialRequest): Promise<{ id: string }> {
      const missing = telephony.apiKey ? missingForDialling(telephony) : [];
      if (missing.length > 0)
        throw new Refusal(409, 'not_set_up', `To dial out, set ${missing.join(' and ')} in riff.yaml.`);
      const destination = checkDestination(telephony, to);
      if (!destination.allowed) throw new Refusal(400, 'number_refused', destination.reason);
      const id = newCallId();
      const from = callerId(telephony) ?? null;
      const base = await callStart(dependencies, flow, {
        id,
        from,
        to: destination.number,
        direction: 'outbound',
        transport: 'none',
      });
      checkInputs(base.plan, inputs);
      const slots = sealSlots(base.plan, inputs, vault, id);
      const options = callStartOptions({ start: { ...base, slots, detectsMachine: true } });
      await ask(() => client.workflow.start(CALL_WORKFLOW, { ...options, ...pinnedTo(dependencies) }));
      return { id };
    },

    /** Ends a live call with a goodbye, sends it to another state, or raises a Playbook's event. */
    command: (id: string, command: Command) => sendCommand(client, id, command),

    /** Turns down a call that is ringing in the browser phone. It ends as `busy`. */
    async decline(id: string): Promise<void> {
      if (!(await browserPhone.stopRinging(id))) throw new Refusal(409, 'not_ringing', 'That call is not ringing.');
      await ask(() => unlessGone(handle(id).signal(declineSignal), undefined));
    },
  };
}
