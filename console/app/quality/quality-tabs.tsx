import { Tab } from '../ui/filters.js';

export function QualityTabs({ current }: { current: 'figures' | 'candidates' }) {
  return (
    <nav className="tabs" aria-label="Views of quality">
      <Tab href="/quality" current={current === 'figures'}>
        Figures
      </Tab>
      <Tab href="/quality/candidates" current={current === 'candidates'}>
        Candidates
      </Tab>
    </nav>
  );
}
