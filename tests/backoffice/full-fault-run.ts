// Usage: npm run promises
import { faultRun } from './fault-run.js';

const report = await faultRun({ promises: 200, kills: 6 });
console.table(report);
process.exit(report.lost + report.doubled === 0 ? 0 : 1);
