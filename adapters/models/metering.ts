import type { ModelUse } from '../../engine/call/models.js';
import type { Price } from './config.js';

/** What a provider counted. Thinking is billed as output. */
export interface Usage {
  inputTokens?: number | undefined;
  outputTokens?: number | undefined;
  audioMs?: number;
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
  endpoint: { address: string; price: Price | undefined },
): (usage?: Usage, error?: string) => ModelUse {
  const startedAt = performance.now();
  return (usage = {}, error) => {
    const cost = costOf(usage, endpoint.price);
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
