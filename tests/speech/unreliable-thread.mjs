import { existsSync, writeFileSync } from 'node:fs';
import { getPriority } from 'node:os';
import { threadId } from 'node:worker_threads';
import { serve } from '../../dist/adapters/speech/threads/serve.js';

export default serve(async () => ({
  niceness: () => getPriority(),
  wait: (ms) => new Promise((resolve) => setTimeout(resolve, ms, threadId)),
  echo: (value) => value,
  id: () => threadId,
  fail() {
    throw new Error('Not this one.');
  },
  crash: () => process.exit(1),
  crashOnce(marker) {
    if (existsSync(marker)) return 'survived';
    writeFileSync(marker, '');
    throw new WebAssembly.RuntimeError('memory access out of bounds');
  },
  spin() {
    for (;;);
  },
}));
