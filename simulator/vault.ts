import { createVault } from '../adapters/vault.js';

/** Seals every simulation's sensitive values. Its key lasts as long as the process. */
export const simulationVault = createVault();
