import { randomUUID } from 'node:crypto';
import { type Process, processStore } from './database/processes.js';
import type { Database } from './database/topic.js';
import { atMost } from './retry.js';

const DATABASE_WAIT_MS = 2000;

/** The deployment's other processes, as last seen. While the database is away, that view stands. */
export class Peers {
  private readonly id = randomUUID();
  private readonly store: ReturnType<typeof processStore>;
  private others: Process[] | undefined;
  private hasHadWorker = false;

  constructor(
    database: Database,
    private readonly role: Process['role'],
    readonly build: string,
  ) {
    this.store = processStore(database);
  }

  async report(ready: boolean): Promise<void> {
    this.others = await this.store.report({ id: this.id, role: this.role, build: this.build, ready });
    this.hasHadWorker ||= this.alive('worker');
  }

  /** For a start or a stop, which must go ahead while the database is away. */
  reportNow(ready: boolean): Promise<void> {
    return atMost(DATABASE_WAIT_MS, this.report(ready)).catch(() => {});
  }

  leave(): Promise<void> {
    return atMost(DATABASE_WAIT_MS, this.store.leave(this.id)).catch(() => {});
  }

  /** Whether another process of a build is running, even if it is on its way out. */
  alive(role: Process['role'], build = this.build): boolean {
    return this.others?.some((peer) => peer.role === role && peer.build === build) ?? false;
  }

  readyBuilds(role: Process['role']): string[] {
    return [...new Set(this.others?.flatMap((peer) => (peer.role === role && peer.ready ? peer.build : [])))].sort();
  }

  /** Whether processes of another build take new work in this role. */
  isUpgrading(role: Process['role']): boolean {
    return this.readyBuilds(role).some((build) => build !== this.build);
  }

  /** A gateway whose workers have all stopped still has its menus to offer, unless another build can offer more. */
  get lacksWorker(): boolean {
    if (this.others === undefined || this.alive('worker')) return false;
    return !this.hasHadWorker || this.isUpgrading('gateway');
  }
}
