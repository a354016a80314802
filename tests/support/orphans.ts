import { type ChildProcess, spawn } from 'node:child_process';

/**
 * Signals a process that a test started once the test's own process ends, even by `kill -9`, which closes the guard's
 * input. Kill the guard when that process has gone, since its id may be used again.
 */
export function killWithThisProcess(pid: number, signal: 'KILL' | 'INT' = 'KILL'): ChildProcess {
  const guard = spawn('/bin/sh', ['-c', `read _; kill -${signal} ${pid}`], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  guard.stdin.unref();
  guard.unref();
  return guard;
}
