import type { ModelUse } from '../../engine/models.js';

export type Trouble =
  'no_key' | 'bad_key' | 'quota' | 'unknown_model' | 'refused' | 'unavailable' | 'bad_reply' | 'slow';

const FIXES: Record<Trouble, (keyVariable: string) => string> = {
  no_key: () => 'Then start Riff again.',
  bad_key: (key) => `Check ${key}: the key is wrong, expired or not allowed to use this model.`,
  quota: () => "The account's quota is used up. Wait for it to renew, or raise it with the provider.",
  unknown_model: () => "Check the model's name under `models` in riff.yaml or the flow.",
  refused: () => 'The provider refused the request. Check that the model suits this use.',
  unavailable: () => "Check the network and the provider's address, or try again later.",
  bad_reply: () => 'If it keeps happening, choose another model.',
  slow: () => 'Check the network, or choose a faster model.',
};

const WORTH_RETRYING: Trouble[] = ['quota', 'unavailable', 'bad_reply', 'slow'];
/** Providers' errors go into histories, and a proxy may answer with a whole web page. */
const MAX_MESSAGE_LENGTH = 1000;

/** A model's failure. The message is the provider's own words wherever it gave any. */
export class ModelError extends Error {
  override name = 'ModelError';
  readonly retryable: boolean;
  readonly fix: string;
  /** What the failed request took, and cost. */
  use?: ModelUse;

  constructor(
    readonly trouble: Trouble,
    message: string,
    keyVariable = 'the key',
  ) {
    super(message.slice(0, MAX_MESSAGE_LENGTH));
    this.retryable = WORTH_RETRYING.includes(trouble);
    this.fix = FIXES[trouble](keyVariable);
  }
}

export function troubleOfStatus(status: number): Trouble {
  if (status === 401 || status === 403) return 'bad_key';
  if (status === 402 || status === 429) return 'quota';
  if (status === 404) return 'unknown_model';
  return status === 408 || status >= 500 ? 'unavailable' : 'refused';
}
