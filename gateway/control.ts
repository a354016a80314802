import { isGrpcServiceError, ServiceError } from '@temporalio/client';
import { browserPhoneStore } from '../adapters/database/browser-phone.js';
import { callerId, checkDestination, missingForDialling } from '../adapters/telnyx/dial-policy.js';
import { queryRecord } from '../adapters/temporal/call-runs.js';
import type { JsonObject } from '../engine/json.js';
import type { Plan } from '../engine/plan.js';
import { sealSlots } from '../engine/protocol/interpreting.js';
import type { CallRecord } from '../engine/protocol/messages.js';
import { planOf } from '../engine/step.js';
import {
  CALL_WORKFLOW,
  callStartOptions,
  callWorkflowId,
  commandSignal,
  declineSignal,
  type OperatorCommand,
} from '../workflows/messages.js';
import { callStart, newCallId } from './call-start.js';
import { unlessGone } from './call-workflows.js';
import type { GatewayDependencies } from './dependencies.js';
import { Refusal } from './refusal.js';

/** Long enough for a second worker to take over from one that died. */
const REQUEST_MS = 8000;

export interface DialRequest {
  flow: string;
  to: string;
  /** Values for the slots that the flow marks `input: true`. */
  inputs?: JsonObject;
}

type ControlDependencies = Pick<
  GatewayDependencies,
  'client' | 'taskQueue' | 'catalog' | 'config' | 'telephony' | 'database' | 'vault'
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
  const { client, taskQueue, telephony, vault } = dependencies;
  const browserPhone = browserPhoneStore(dependencies.database);
  const handle = (id: string) => client.workflow.getHandle(callWorkflowId(id));

  async function ask<T>(request: () => Promise<T>): Promise<T> {
    try {
      return await client.withDeadline(Date.now() + REQUEST_MS, request);
    } catch (error) {
      if (!(error instanceof ServiceError || isGrpcServiceError(error))) throw error;
      throw new Refusal(503, 'temporal_away', 'Temporal, or every worker, is not answering.');
    }
  }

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
      await ask(() => client.workflow.start(CALL_WORKFLOW, { ...options, taskQueue }));
      return { id };
    },

    /** Ends a live call with a goodbye, sends it to another state, or raises a Playbook's event. */
    async command(id: string, command: OperatorCommand): Promise<void> {
      const ended = new Refusal(409, 'call_over', 'That call has ended.');
      const call = await record(id);
      if (!call) throw new Refusal(404, 'unknown_call', 'There is no such live call.');
      if (call.journal.some(({ type }) => type === 'hangup')) throw ended;
      const { name, states, playbook } = planOf(call.start);
      if (command.action === 'redirect' && !Object.hasOwn(states, command.to)) {
        throw new Refusal(400, 'unknown_state', `The flow "${name}" has no state "${command.to}".`);
      }
      if (command.action === 'event' && !playbook?.handlers.some(({ event }) => event === command.name)) {
        throw new Refusal(400, 'unknown_event', `The flow "${name}" has no handler for "${command.name}".`);
      }
      if ((await ask(() => unlessGone(handle(id).signal(commandSignal, command), ended))) === ended) throw ended;
    },

    /** Turns down a call that is ringing in the browser phone. It ends as `busy`. */
    async decline(id: string): Promise<void> {
      if (!(await browserPhone.stopRinging(id))) throw new Refusal(409, 'not_ringing', 'That call is not ringing.');
      await ask(() => unlessGone(handle(id).signal(declineSignal), undefined));
    },
  };
}
