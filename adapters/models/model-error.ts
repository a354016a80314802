import type { ModelUse } from '../../engine/call/models.js';
import { messageOf } from '../user-error.js';

const FIXES = {
  not_set_up: 'Set that, then start Riff again.',
  bad_key: 'Check KEY: the key is wrong, expired or not allowed to use this model.',
  quota: "The account's quota is used up. Wait for it to renew, or raise it with the provider.",
  unknown_model: "Check the model's name under `models`, in riff.yaml or the flow.",
  refused: 'The provider refused the request. Check that the model suits this use.',
  unavailable: "Check the network and the provider's address, or try again later.",
  bad_reply: 'If it keeps happening, choose another model.',
  slow: 'Check the network, or choose a faster model.',
};

export type ModelErrorKind = keyof typeof FIXES;

const WORTH_RETRYING: ModelErrorKind[] = ['quota', 'unavailable', 'bad_reply', 'slow'];
/** Providers' errors go into histories, and a proxy may answer with a whole web page. */
const MAX_MESSAGE_LENGTH = 1000;
/** Anything shorter is a placeholder for a local server, and may well be an ordinary word. */
const LEAST_SECRET_LENGTH = 8;

interface Credentials {
  apiKey: string | undefined;
  keyVariable: string;
  api: { badKeyText?: string };
}

/** A model's failure. The message is the provider's own words wherever it gave any, with the key taken out. */
export class ModelError extends Error {
  override name = 'ModelError';
  readonly retryable: boolean;
  readonly fix: string;
  /** What the failed request took, and cost. */
  use?: ModelUse;

  constructor(
    readonly kind: ModelErrorKind,
    message: string,
    { apiKey = '', keyVariable = 'the key' }: Partial<Credentials> = {},
  ) {
    const safe = apiKey.length < LEAST_SECRET_LENGTH ? message : message.replaceAll(apiKey, `[${keyVariable}]`);
    super(safe.slice(0, MAX_MESSAGE_LENGTH));
    this.retryable = WORTH_RETRYING.includes(kind);
    this.fix = FIXES[kind].replace('KEY', keyVariable);
  }
}

function kindOf(status: number): ModelErrorKind {
  if (status === 401 || status === 403) return 'bad_key';
  if (status === 402 || status === 429) return 'quota';
  if (status === 404) return 'unknown_model';
  return status === 408 || status >= 500 ? 'unavailable' : 'refused';
}

/** Whatever an SDK threw for a request that was given `signal`. */
export function asModelError(error: unknown, credentials: Credentials, signal: AbortSignal): ModelError {
  if (error instanceof ModelError) return error;
  if (signal.aborted) return new ModelError('slow', 'The model gave no answer before the deadline.');
  const message = messageOf(error);
  if (error instanceof Error && 'status' in error && typeof error.status === 'number') {
    const { badKeyText } = credentials.api;
    const kind = badKeyText && message.includes(badKeyText) ? 'bad_key' : kindOf(error.status);
    return new ModelError(kind, message, credentials);
  }
  // "fetch failed" says nothing: the reason is one or two causes down.
  const cause = error instanceof Error ? error.cause : undefined;
  const root = cause instanceof Error && cause.cause ? cause.cause : cause;
  return new ModelError('unavailable', root ? `${message} (${messageOf(root)})` : message, credentials);
}
