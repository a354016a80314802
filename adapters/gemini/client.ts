import { type GenerateContentResponse, GoogleGenAI, Live } from '@google/genai';
import type { Usage } from '../models/metering.js';
import type { Endpoint } from '../models/providers.js';

export type SocketFactory = ConstructorParameters<typeof Live>[2];

/** With no timeout and no retries of its own: every caller has a deadline, and decides what is worth repeating. */
export class GeminiClient extends GoogleGenAI {
  constructor(readonly endpoint: Endpoint) {
    // Left to itself, the SDK changes backend on variables that were set for other programs.
    super({ apiKey: endpoint.apiKey ?? '', vertexai: false, httpOptions: { baseUrl: endpoint.baseUrl } });
  }

  /** The SDK's own socket cannot be closed until setup completes, and a frame that is not JSON ends the process. */
  liveOver(sockets: SocketFactory): Live {
    return new Live(this.apiClient, { addAuthHeaders: async () => {} }, sockets);
  }
}

export function usageOf({ usageMetadata }: GenerateContentResponse): Usage | undefined {
  if (!usageMetadata) return undefined;
  const { promptTokenCount, candidatesTokenCount = 0, thoughtsTokenCount = 0 } = usageMetadata;
  return { inputTokens: promptTokenCount, outputTokens: candidatesTokenCount + thoughtsTokenCount };
}

/** A blocked prompt and a cut reply both arrive as successes. */
export function endingOf({ promptFeedback, candidates }: GenerateContentResponse): string | undefined {
  if (promptFeedback?.blockReason) return `blockReason ${promptFeedback.blockReason}`;
  const reason = candidates?.[0]?.finishReason;
  return reason && (reason === 'STOP' ? 'stop' : `finishReason ${reason}`);
}
