import { geminiHttp } from './models/gemini-http.js';
import { LiveStandIn } from './models/gemini-live.js';
import { listen, Script } from './models/script.js';

/**
 * Gemini on loopback, for the real SDK. It refuses what the service is known to refuse, and does the rest by script:
 *
 *     const gemini = await startGemini();            // give Riff gemini.env
 *     gemini.next('verdict', { json: { option: 'news' } }, { status: 500 }, { delayMs: 10_000 });
 *     gemini.onTalk = ({ text }) => `You said ${text}.`;
 *     gemini.live.hear('the weather', { interims: ['news'] });
 *
 * Its voice is a tone, and it does not listen to audio: each turn is heard as the next thing queued.
 */
export async function startGemini() {
  const script = new Script('stand-in-gemini-key');
  const { server, url, close } = await listen(geminiHttp(script));
  const live = new LiveStandIn(server, script);
  return Object.assign(script, {
    url,
    live,
    env: { GEMINI_API_KEY: script.key, GOOGLE_GEMINI_BASE_URL: url },
    async close() {
      live.close();
      await close();
    },
  });
}
