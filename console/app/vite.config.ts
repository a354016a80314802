import react from '@vitejs/plugin-react';
import { defineConfig, type EnvironmentOptions } from 'vite';

const here = (path: string) => `${import.meta.dirname}/${path}`;

/** One file with a fixed name and no imports, for use outside the app's own page. */
function standalone(name: string, entry: string): EnvironmentOptions {
  return {
    consumer: 'client',
    build: {
      emptyOutDir: false,
      copyPublicDir: false,
      cssCodeSplit: false,
      modulePreload: false,
      rolldownOptions: {
        input: here(entry),
        output: { format: 'iife', entryFileNames: `${name}.js`, assetFileNames: `${name}[extname]` },
      },
    },
  };
}

export default defineConfig({
  root: here('.'),
  plugins: [react()],
  builder: {},
  // Its ES build lacks the default export that Node, and so the engine, sees.
  resolve: { alias: [{ find: /^alawmulaw$/, replacement: 'alawmulaw/dist/alawmulaw.js' }] },
  worker: { rolldownOptions: { output: { name: 'layout' } } },
  build: {
    outDir: here('../../dist/console/public'),
    // The first versions with light-dark(), which the whole palette is written in.
    target: ['chrome123', 'firefox120', 'safari17.5'],
    // The layout engine alone is 1.6 MB, and runs in a worker.
    chunkSizeWarningLimit: 2500,
    reportCompressedSize: false,
  },
  environments: {
    client: { build: { emptyOutDir: true } },
    capture: standalone('capture', './phone/capture-worklet.ts'),
    embed: standalone('embed', './embed/call-button.ts'),
    replay: standalone('replay', './replay.tsx'),
  },
});
