import { ChartColumn, ExternalLink, History, Inbox, LogOut, Phone, SunMoon, Workflow } from 'lucide-react';
import { useLayoutEffect, useState } from 'react';
import { useLocation } from 'wouter';
import type { ActionCounts } from '../../api/types.js';
import { useApi } from '../api.js';
import { inCall } from '../phone/phone.js';
import { phone, usePhone } from '../phone/use-phone.js';
import { Button } from '../ui/button.js';
import { NavLink } from '../ui/filters.js';
import { Badge, Outcome } from '../ui/layout.js';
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
  const next = THEMES[THEMES.indexOf(theme) + 1] ?? 'auto';
  return (
    <Button icon={SunMoon} iconSize={17} label={`Theme: ${theme}`} className="quiet" onClick={() => setTheme(next)} />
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
  const [path] = useLocation();
  const sections = [
    { href: '/', Icon: Phone, label: 'Phone', badge: calling && <Outcome outcome={null} /> },
    { href: '/calls', Icon: History, label: 'Calls' },
    { href: '/flows', Icon: Workflow, label: 'Flows' },
    { href: '/queue', Icon: Inbox, label: 'Queue', badge: waiting > 0 && <Badge tone="warn">{waiting}</Badge> },
    { href: '/quality', Icon: ChartColumn, label: 'Quality' },
  ];
  return (
    <nav className="sidebar" aria-label="Sections">
      <Brand />
      {sections.map(({ href, Icon, label, badge }) => (
        <NavLink key={href} href={href} current={`/${path.split('/')[1]}` === href}>
          <Icon size={17} /> {label} {badge}
        </NavLink>
      ))}
      <span className="grow" />
      {role === 'read_only' && <Badge>Read only</Badge>}
      {temporalUi && (
        <a href={temporalUi} target="_blank" rel="noreferrer">
          <ExternalLink size={17} /> Temporal UI
        </a>
      )}
      <ThemeButton />
      <Button icon={LogOut} iconSize={17} label="Sign out" className="quiet" onClick={signOut} />
    </nav>
  );
}
