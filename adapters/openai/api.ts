import type { ModelApi } from '../models/providers.js';

export const openAi: ModelApi = {
  name: 'OpenAI',
  servesAddedProviders: true,
  providers: [
    {
      names: ['openai'],
      base_url: 'https://api.openai.com/v1',
      urlVariable: 'OPENAI_BASE_URL',
      api_key_env: 'OPENAI_API_KEY',
    },
    {
      names: ['groq'],
      base_url: 'https://api.groq.com/openai/v1',
      urlVariable: 'GROQ_BASE_URL',
      api_key_env: 'GROQ_API_KEY',
      // Only some of its models take a schema.
      structured_output: 'json_object',
    },
    { names: ['ollama'], base_url: 'http://127.0.0.1:11434/v1', urlVariable: 'OLLAMA_BASE_URL' },
  ],
  loadChat: async () => (await import('./chat.js')).openAiChat,
};
