import { ChartColumn, ExternalLink, History, Inbox, LogOut, Phone, SunMoon, Workflow } from 'lucide-react';
import { type ReactNode, useLayoutEffect, useState } from 'react';
import { Link, useLocation } from 'wouter';
import type { ActionCounts } from '../../api/types.js';
import { useApi } from '../api.js';
import { inCall } from '../phone/phone.js';
import { phone, usePhone } from '../phone/use-phone.js';
import { Badge } from '../ui/layout.js';
import { useSession } from './session.js';
import { Brand } from './sign-in.js';
import { setToken } from './token.js';

const THEMES = ['auto', 'light', 'dark'];
const THEME_KEY = 'riff.theme';

function ThemeButton() {
  const [theme, setTheme] = useState(localStorage.getItem(THEME_KEY) ?? 'auto');
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    localStorage.setItem(THEME_KEY, theme);
  }, [theme]);
  return (
    <button type="button" className="quiet" onClick={() => setTheme(THEMES[THEMES.indexOf(theme) + 1] ?? 'auto')}>
      <SunMoon size={17} /> Theme: {theme}
    </button>
  );
}

function Section({ href, children }: { href: string; children: ReactNode }) {
  const [path] = useLocation();
  const here = `/${path.split('/')[1]}` === href;
  return (
    <Link href={href} aria-current={here ? 'page' : undefined}>
      {children}
    </Link>
  );
}

function signOut(): void {
  phone.hangUp();
  setToken(null);
}

export function Sidebar() {
  const { role, temporal_url: temporalUi } = useSession();
  const calling = inCall(usePhone());
  const waiting = useApi<ActionCounts>('/actions/counts', { refreshInterval: 10_000 }).data?.attention ?? 0;
  return (
    <nav className="sidebar" aria-label="Sections">
      <Brand />
      <Section href="/">
        <Phone size={17} /> Phone {calling && <span className="badge good live">live</span>}
      </Section>
      <Section href="/calls">
        <History size={17} /> Calls
      </Section>
      <Section href="/flows">
        <Workflow size={17} /> Flows
      </Section>
      <Section href="/queue">
        <Inbox size={17} /> Queue {waiting > 0 && <Badge tone="warn">{waiting}</Badge>}
      </Section>
      <Section href="/quality">
        <ChartColumn size={17} /> Quality
      </Section>
      <span className="grow" />
      {role === 'read_only' && <Badge>Read only</Badge>}
      {temporalUi && (
        <a href={temporalUi} target="_blank" rel="noreferrer">
          <ExternalLink size={17} /> Temporal UI
        </a>
      )}
      <ThemeButton />
      <button type="button" className="quiet" onClick={signOut}>
        <LogOut size={17} /> Sign out
      </button>
    </nav>
  );
}
