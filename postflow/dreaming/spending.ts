import { hash } from 'node:crypto';
import type { Blobs } from '../../adapters/blobs/blobs.js';
import { ModelError } from '../../adapters/models/model-error.js';
import type { LanguageModels, TalkRequest, Verdict } from '../../adapters/models/types.js';
import { UserError } from '../../adapters/user-error.js';
import type { VerdictRequest } from '../../engine/call/models.js';
import { canonicalJson } from '../../engine/json.js';
import { splitAtStops } from '../../engine/wording/sentences.js';
import { archiveKey } from '../archive/files.js';

/** Part of each cached reply's key. */
const CACHE_FORMAT = 1;
/** Far past any latency budget, so that a slow model is measured rather than cut off. */
const REQUEST_TIMEOUT_MS = 30_000;

/** No more can be asked of this model, or of any. What was learned so far stands. */
export class SpendingStopped extends UserError {}

/** It costs a run the part that needed the model, and no more. */
export const isModelFailure = (error: unknown): error is ModelError | SpendingStopped =>
  error instanceof ModelError || error instanceof SpendingStopped;

/** What dreaming may do with a model. */
export type Models = Pick<LanguageModels, 'verdict' | 'talk'>;
export type ModelRequest = VerdictRequest | (TalkRequest & { role: 'talker' });

export const forTalker = ({ model, system, messages }: TalkRequest): ModelRequest => ({
  role: 'talker',
  model,
  system,
  messages,
});

/** The part of a request that gives a model `text`, and asks for one value back. */
export const requestForOne = (
  name: string,
  type: string,
  text: string,
): Pick<VerdictRequest, 'messages' | 'schema'> => ({
  messages: [{ role: 'user', text }],
  schema: { type: 'object', properties: { [name]: { type } }, required: [name], additionalProperties: false },
});

/** The Talker's whole reply as a verdict's value. Its latency is to the end of its first sentence, as a caller feels it. */
async function talk(models: Models, request: TalkRequest, signal: AbortSignal): Promise<Verdict> {
  const began = performance.now();
  let text = '';
  let firstSentenceMs: number | undefined;
  const onText = (delta: string) => {
    text += delta;
    if (splitAtStops(text).length > 1) firstSentenceMs ??= Math.round(performance.now() - began);
  };
  const use = await models.talk(request, onText, signal);
  const failure = signal.aborted ? 'The model gave no answer before the deadline.' : use.error;
  if (failure) throw Object.assign(new ModelError('bad_reply', failure), { use });
  return { value: text, use: { ...use, latency_ms: firstSentenceMs ?? use.latency_ms } };
}

/** Every request that an experiment makes to a model, under one cap. */
export class Spending {
  readonly totals: { usd: number; cap_usd: number; requests: number; cached: number };
  private reservedUsd = 0;
  /** The most that one request to each model has cost. Undefined for a model that turned out to have no price. */
  private readonly dearest = new Map<string, number | undefined>();

  constructor(
    private readonly models: Models,
    private readonly blobs: Blobs,
    private readonly capUsd: number,
  ) {
    this.totals = { usd: 0, cap_usd: capUsd, requests: 0, cached: 0 };
  }

  /** A request's cost is known only afterwards, so each sets aside as much as the dearest so far. */
  async ask(request: ModelRequest): Promise<Verdict> {
    const { model } = request;
    const likely = this.dearest.has(model) ? this.dearest.get(model) : 0;
    if (likely === undefined)
      throw new SpendingStopped(
        `${model} has no price, so its spending cannot be capped. Add it to "prices" in riff.yaml.`,
      );
    if (this.totals.usd + this.reservedUsd + likely > this.capUsd || this.capUsd === 0) {
      throw new SpendingStopped(`The spending cap of $${this.capUsd} was reached. Raise it with --max-spend.`);
    }
    this.reservedUsd += likely;
    this.totals.requests++;
    try {
      const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
      const verdict = await (request.role === 'talker'
        ? talk(this.models, request, signal)
        : this.models.verdict(request, signal));
      const cost = verdict.use.cost_usd;
      this.totals.usd += cost ?? 0;
      this.dearest.set(model, cost === undefined ? undefined : Math.max(cost, this.dearest.get(model) ?? 0));
      return verdict;
    } catch (error) {
      if (error instanceof ModelError) this.totals.usd += error.use?.cost_usd ?? 0;
      throw error;
    } finally {
      this.reservedUsd -= likely;
    }
  }

  /** Each `run` of a request is a sample of its own. A reply about a call is kept with that call, and erased with it. */
  async askOnce(request: ModelRequest, run: number, callId?: string): Promise<Verdict> {
    const name = hash('sha256', canonicalJson([CACHE_FORMAT, request, run]));
    const key = `${callId ? archiveKey(callId, 'model-replies') : 'model-replies'}/${name}.json`;
    const stored = await this.blobs.get(key);
    if (stored) {
      this.totals.cached++;
      return JSON.parse(stored.toString());
    }
    const verdict = await this.ask(request);
    if (verdict.use.cost_usd !== undefined) await this.blobs.put(key, JSON.stringify(verdict));
    return verdict;
  }
}
