import { PHRASES } from '../../engine/languages/english/speaking/sentences.js';
import { openSpeech } from './speech.js';

const speech = openSpeech({ shared: process.argv[2] });
for (const text of Object.values(PHRASES)) await speech.clips.prepare({ text }, { version: '', lastAttempt: true });
await speech.close();
