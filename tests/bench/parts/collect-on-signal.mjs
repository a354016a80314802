// Loaded into a gateway under test, so that its memory can be read with no garbage in it.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

setFlagsFromString('--expose-gc');
process.on('SIGUSR2', () => {
  runInNewContext('gc(); gc()');
  const { heapUsed, arrayBuffers, rss } = process.memoryUsage();
  console.log(`collected ${heapUsed + arrayBuffers} ${rss}`);
});
