import type { ModelUse } from '../../engine/call/models.js';
import type { Price } from './config.js';
import type { Endpoint } from './providers.js';

/** List prices as published in December 2026. `prices` in riff.yaml adds to them, and wins. */
const LIST_PRICES = new Map<string, Price>([
  ['gemini-3.5-flash-lite', { input: 0.3, output: 2.5 }],
  ['gemini-3.8-flash', { input: 0.75, output: 3.75 }],
  ['gemini-3.8-flash-lite-tts', { input: 0.5, output: 6 }],
  ['gemini-3.8-flash-tts', { input: 0.5, output: 9 }],
  ['gemini-3.5-transcribe-live', { per_minute: 0.009 }],
]);

/** What a provider counted. Thinking is billed as output. */
export interface Usage {
  inputTokens?: number | undefined;
  outputTokens?: number | undefined;
  audioMs?: number;
}

export function priceOf(
  { address, model }: Pick<Endpoint, 'address' | 'model'>,
  prices: Record<string, Price>,
): Price | undefined {
  const own = new Map(Object.entries(prices));
  return own.get(address) ?? own.get(model) ?? LIST_PRICES.get(model);
}

function costOf({ inputTokens, outputTokens, audioMs }: Usage, price: Price | undefined): number | undefined {
  const charges = [
    [inputTokens, price?.input, 1e6],
    [outputTokens, price?.output, 1e6],
    [audioMs, price?.per_minute, 60_000],
  ] as const;
  const known = charges.flatMap(([count, rate, per]) =>
    count === undefined || rate === undefined ? [] : [(count * rate) / per],
  );
  return known.length > 0 ? Number(known.reduce((sum, cost) => sum + cost).toFixed(9)) : undefined;
}

/** Times one request from now. The function returned gives its evidence for the trace. */
export function startMeter(
  role: ModelUse['role'],
  endpoint: Pick<Endpoint, 'address' | 'model'>,
  prices: Record<string, Price>,
): (usage?: Usage, error?: string) => ModelUse {
  const startedAt = performance.now();
  return (usage = {}, error) => {
    const cost = costOf(usage, priceOf(endpoint, prices));
    return {
      role,
      model: endpoint.address,
      latency_ms: Math.round(performance.now() - startedAt),
      ...(usage.inputTokens !== undefined && { input_tokens: usage.inputTokens }),
      ...(usage.outputTokens !== undefined && { output_tokens: usage.outputTokens }),
      ...(cost !== undefined && { cost_usd: cost }),
      ...(error !== undefined && { error }),
    };
  };
}
