import { chromium } from 'playwright-core';
import { findOnPath } from '../../adapters/temporal/binary.js';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

/** Headless Chromium. Its microphone plays a WAV file once from when it is opened, and is refused without one. */
export function launchBrowser({ microphone }: { microphone?: string } = {}) {
  const executablePath = process.env.CHROMIUM_PATH ?? NAMES.map((name) => findOnPath(name, process.env)).find(Boolean);
  if (!executablePath) throw new Error('These tests need Chromium on PATH, or in CHROMIUM_PATH.');
  const capture = microphone
    ? ['--use-fake-ui-for-media-stream', `--use-file-for-fake-audio-capture=${microphone}%noloop`]
    : ['--deny-permission-prompts'];
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--use-fake-device-for-media-stream', ...capture] });
}

/** A page in a fresh profile. `complaints` gathers script errors, policy violations and requests to other hosts. */
export async function newPage(browser, options = {}) {
  // With no GPU, an endless animation keeps a core busy.
  const context = await browser.newContext({
    viewport: { width: 1440, height: 900 },
    reducedMotion: 'reduce',
    ...options,
  });
  // Only there to catch a hang on a loaded machine.
  context.setDefaultTimeout(90_000);
  const page = await context.newPage();
  const complaints: string[] = [];
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('console', (message) => /Content Security Policy/.test(message.text()) && complaints.push(message.text()));
  page.on('request', (request) => {
    const { protocol, hostname } = new URL(request.url());
    if (protocol.startsWith('http') && hostname !== '127.0.0.1') complaints.push(`Asked for ${request.url()}`);
  });
  return { page, complaints };
}
