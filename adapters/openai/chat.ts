import OpenAI from 'openai';
import type { Usage } from '../models/metering.js';
import type { Endpoint } from '../models/providers.js';
import type { Chat, ChatRequest } from '../models/types.js';

const usageOf = (usage: OpenAI.CompletionUsage | null | undefined): Usage | undefined =>
  usage ? { inputTokens: usage.prompt_tokens, outputTokens: usage.completion_tokens } : undefined;

const endingOf = (reason: string | null | undefined): string | undefined =>
  reason ? (reason === 'stop' ? reason : `finish_reason ${reason}`) : undefined;

/** Any server that speaks OpenAI's chat completions. */
export function openAiChat({ baseUrl, apiKey, model, structuredOutput }: Endpoint): Chat {
  // Everything is given, or the SDK would send OpenAI's key and account from the environment to another provider.
  const client = new OpenAI({
    baseURL: baseUrl,
    apiKey: apiKey ?? 'none',
    adminAPIKey: null,
    organization: null,
    project: null,
    maxRetries: 0,
    logLevel: 'off',
  });
  const body = ({ system, messages, maxTokens }: ChatRequest) => ({
    model,
    max_completion_tokens: maxTokens,
    messages: [
      { role: 'system' as const, content: system },
      ...messages.map(({ role, text }) => ({ role, content: text })),
    ],
  });
  return {
    async json(request, schema) {
      // Said in words too, since some servers take the schema and ignore it.
      const system = `${request.system}\n\nAnswer with only JSON that fits this schema: ${JSON.stringify(schema)}`;
      const response_format =
        structuredOutput === 'json_schema'
          ? { type: structuredOutput, json_schema: { name: 'verdict', schema } }
          : { type: structuredOutput };
      const { choices, usage } = await client.chat.completions.create(
        { ...body({ ...request, system }), response_format },
        { signal: request.signal },
      );
      const choice = choices?.[0];
      const text = choice?.message?.content ?? choice?.message?.refusal ?? '';
      return { text, usage: usageOf(usage), ended: endingOf(choice?.finish_reason) };
    },
    async *stream(request) {
      const pieces = await client.chat.completions.create(
        { ...body(request), stream: true, stream_options: { include_usage: true } },
        { signal: request.signal },
      );
      for await (const { choices, usage } of pieces) {
        const choice = choices?.[0];
        yield { text: choice?.delta?.content ?? '', usage: usageOf(usage), ended: endingOf(choice?.finish_reason) };
      }
    },
  };
}
