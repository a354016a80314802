import type { Vault } from '../../engine/sealed.js';
import { checkDestination, type Destination } from '../../engine/tools/phone-number.js';
import type { Probe } from '../models/types.js';
import { messageOf } from '../user-error.js';
import { type Carrier, type CarrierDefinition, type CarrierSetup, required } from './carrier.js';
import { type CarrierSettings, limitsDialling } from './config.js';
import { socketPath, type Ticket } from './tickets.js';

const REACH_MS = 5000;

export const isE164 = (text: string): boolean => /^\+[1-9]\d{5,14}$/.test(text);

type Project = Omit<CarrierSetup<unknown>, 'settings'> & { numbers: Record<string, string> };

/** One of the listed carriers, as this project has set it up. */
export class Account {
  readonly callerId: string | undefined;

  constructor(
    readonly definition: CarrierDefinition,
    readonly settings: CarrierSettings,
    private readonly project: Project,
    /** Undefined while its variable is not set. */
    readonly carrier: Carrier | undefined,
  ) {
    this.callerId = settings.from ?? Object.keys(project.numbers)[0];
  }

  /** The carrier, for a command that cannot do without it. */
  get api(): Carrier {
    return required(
      this.carrier,
      `Set ${this.definition.variables[0]} for every worker and gateway: this one has none.`,
    );
  }

  /** The keys that riff.yaml still needs before the carrier can place a call. */
  get missingForDialling(): string[] {
    const missing = this.carrier ? [...this.carrier.missingForDialling, ...(this.callerId ? [] : ['from'])] : [];
    return missing.map((key) => `${this.definition.name}.${key}`);
  }

  from(preferred: string | null): string {
    const { name, label } = this.definition;
    return required(preferred ?? this.callerId, `Set ${name}.from in riff.yaml to one of your ${label} numbers.`);
  }

  streamUrl(vault: Vault, ticket: Pick<Ticket, 'call' | 'begin'>, issuedAt?: number): string {
    const { name, label } = this.definition;
    const base = required(this.project.publicUrl, `Set RIFF_PUBLIC_URL to the address at which ${label} reaches Riff.`);
    return base.replace(/^http/i, 'ws') + socketPath(vault, { ...ticket, transport: name }, issuedAt);
  }

  checkDestination(to: string): Destination {
    const { callerId, settings, definition, carrier } = this;
    const policy = { callerId, countries: settings.countries, section: definition.name, hasCarrier: Boolean(carrier) };
    return checkDestination(policy, to);
  }

  async probe(): Promise<Probe[]> {
    const { label, variables } = this.definition;
    const missing = this.missingForDialling.join(' and ');
    if (!this.carrier) {
      const detail = `No ${variables[0]}, so calls and texts go to the browser phone.`;
      return [{ name: `${label} API key`, status: 'off', detail }];
    }
    const detail = missing ? `Dialling and warm transfers need ${missing} in riff.yaml.` : `From ${this.callerId}.`;
    return [...(await this.carrier.probe()), { name: 'Outbound calls', status: missing ? 'off' : 'ok', detail }];
  }
}

export type Telephony = Awaited<ReturnType<typeof openTelephony>>;

/** The carriers of one project, and the choice between them. */
export async function openTelephony<Name extends string>(
  definitions: readonly CarrierDefinition<Name>[],
  project: Project & Record<NoInfer<Name>, CarrierSettings>,
) {
  const { env, publicUrl } = project;
  const accounts = await Promise.all(
    definitions.map(async (definition) => {
      const settings = project[definition.name];
      const carrier = env[definition.variables[0]] ? await definition.open({ settings, env, publicUrl }) : undefined;
      return new Account(definition, settings, project, carrier);
    }),
  );
  const hasCarrier = accounts.some(({ carrier }) => carrier);
  // With none in use, their keys still say where the browser phone may ring.
  const inUse = accounts.filter(({ carrier }) => carrier || !hasCarrier);
  const limiting = hasCarrier ? undefined : accounts.find(({ settings }) => limitsDialling(settings));
  const first = required(limiting ?? inUse[0], 'No carrier is listed.');
  const webhooks = inUse.map(({ definition }) => ({ ...definition, url: publicUrl + definition.webhookPaths[0] }));

  async function probeAddress(): Promise<Omit<Probe, 'name'>> {
    const fix =
      'Start Riff, point a tunnel or proxy that passes WebSockets at its port, and put that address in RIFF_PUBLIC_URL.';
    const failed = (detail: string) => ({ status: 'failed' as const, detail, fix });
    if (!publicUrl) return hasCarrier ? failed('It is not set.') : { status: 'off', detail: 'No RIFF_PUBLIC_URL.' };
    try {
      const response = await fetch(`${publicUrl}/healthz`, { signal: AbortSignal.timeout(REACH_MS) });
      const isRiff = response.ok && (await response.text()) === '{"status":"ok"}';
      if (!isRiff) return failed(`${publicUrl}/healthz answered ${response.status}, and not as Riff does.`);
      return { status: 'ok', detail: `Riff answers. Webhooks go to ${webhooks.map(({ url }) => url).join(' and ')}.` };
    } catch (error) {
      return failed(`${publicUrl}: ${messageOf(error instanceof Error && error.cause ? error.cause : error)}`);
    }
  }

  return {
    accounts,
    hasCarrier,
    /** The addresses that users give their carriers. */
    webhooks: publicUrl ? webhooks : [],
    /** The one that holds a call. An event from a gateway of an earlier build names none. */
    named: (name: string | undefined): Account => accounts.find(({ definition }) => definition.name === name) ?? first,
    /** The one that a new call or text from this number, or else from the default caller id, goes through. */
    sender: (from: string | null): Account =>
      inUse.find(({ settings }) => settings.from && settings.from === (from ?? first.callerId)) ?? first,
    /** The lines of `riff doctor` about phone calls. */
    async probe(): Promise<Probe[]> {
      const [address, ...own] = await Promise.all([probeAddress(), ...inUse.map((account) => account.probe())]);
      return [...own.flat(), { name: 'Public address', ...address }];
    },
  };
}
