import { ApplicationFailure } from '@temporalio/activity';
import { actionStore } from '../adapters/database/actions.js';
import type { Database } from '../adapters/database/database.js';
import { dialLines } from '../adapters/database/dial-lines.js';
import { doNotCallList } from '../adapters/database/do-not-call.js';
import { leftNumbers } from '../adapters/database/left-numbers.js';
import type { ActionUpdate, WebhookEvent } from '../engine/actions/messages.js';
import type { JsonObject } from '../engine/json.js';
import { openValues, type Vault } from '../engine/sealed.js';
import { type BuiltInName, readInvocation } from '../engine/tools/built-ins.js';
import type { Setting } from '../engine/tools/parameters.js';
import { normalNumber } from '../engine/tools/phone-number.js';
import type { ActionsConfig } from '../postflow/actions/config.js';
import { openWebhooks } from '../postflow/actions/webhooks.js';

export interface ActionActivityDependencies {
  database: Database;
  vault: Vault;
  config: Pick<ActionsConfig, 'callbacks' | 'webhooks'>;
  /** Default: the process's own. */
  env?: Record<string, string | undefined>;
}

export function createActionActivities({ database, vault, config, env = process.env }: ActionActivityDependencies) {
  const actions = actionStore(database);
  const doNotCall = doNotCallList(database);
  const left = leftNumbers(database);
  const lines = dialLines(database, config.callbacks.at_once);
  const webhooks = openWebhooks(config.webhooks, env);
  const numberIn = (text: string) => normalNumber(String(openValues(vault, text)));

  return {
    async recordActions(updates: ActionUpdate[]): Promise<void> {
      for (const update of updates) await actions.record(update);
    },

    readOrder: async (tool: BuiltInName<'action'>, args: JsonObject, setting: Setting) =>
      readInvocation(tool, args, { ...setting, readNumber: normalNumber }),

    /** Fails while no line is free, so that Temporal's retries do the waiting. */
    async takeLine(callId: string, to: string): Promise<'taken' | 'do_not_call'> {
      const number = numberIn(to);
      if (number && (await doNotCall.has(number))) {
        await lines.release(callId);
        return 'do_not_call';
      }
      if (await lines.take(callId, vault.encrypt(number ?? to, 'dial line'))) return 'taken';
      const message = 'No line is free, or this number is being called.';
      throw ApplicationFailure.create({ message, category: 'BENIGN' });
    },

    releaseLine: (callId: string) => lines.release(callId),

    /** False if it is not a phone number. */
    async joinDoNotCall(given: string, callId: string): Promise<boolean> {
      const number = numberIn(given);
      if (number) await doNotCall.add({ number, by: 'caller', note: `On call ${callId}` });
      return number !== undefined;
    },

    /** A sensitive number is not a phone number until it is opened, and so is never stored. */
    async noteNumbers(callId: string, numbers: string[]): Promise<void> {
      for (const number of numbers.flatMap((given) => normalNumber(given) ?? [])) await left.add(callId, number);
    },

    webhookTargets: async (type: WebhookEvent['type']) => webhooks.targets(type),

    deliverWebhook: webhooks.deliver,
  };
}
